#include <assert.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

long ours_aligned(long count);
long ours_growing(long rounds);
long ours_jumping(jmp_buf buffer, const long *values);
long ours_exits(long which);

/* Fills an object, with enough arguments that some go on the stack. */
void fill(char *object, long size, long align, long a, long b, long c, long d, long byte) {
    assert((uintptr_t)object % align == 0 && a + b + c + d == 10);
    memset(object, byte, size);
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count) {
    ++*(long *)count;
    return _URC_NO_REASON;
}

/* The unwinder follows the call frame information. */
__attribute__((noinline)) long depth(void) {
    long count = 0;
    _Unwind_Backtrace(count_frame, &count);
    return count;
}

long identity(long x) { return x; }

int main(void) {
    long here = depth();
    assert(ours_aligned(100) == 1 + 2 + here + 1);
    assert(ours_growing(100000) == 100000);
    assert(ours_exits(0) == here + 1 && ours_exits(5) == 5 + here + 1);
    jmp_buf buffer;
    long values[] = {1, 2, 4, 8, 16, 32, 64, 128};
    assert(ours_jumping(buffer, values) == 255);
    puts("done");
}
