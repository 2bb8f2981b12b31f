/* Each `ours_` function in abi.ll hands its arguments to the `theirs_` function here, and returns its result. */
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef __int128 wide;
struct pair { long first, second; };
struct mixed { double real; long whole; };
struct floats { float x, y, z; };
struct large { long items[40]; };
struct aligned { _Alignas(64) long first; long second; };

#define BOTH(result, name, ...) result ours_##name(__VA_ARGS__); result theirs_##name(__VA_ARGS__)

BOTH(long, ints, signed char a, unsigned short b, int c, long d, bool e, long f, signed char g, long h) {
    assert(a == -1 && b == 65535 && c == -3 && d == 4L << 40 && e && f == 6 && g == -7 && h == 8);
    return -9;
}

BOTH(float, reals, double a, float b, double c, double d, double e, double f, double g, double h, float i, long j, double k) {
    assert(a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8 && i == 9 && j == 10 && k == 11);
    return 0.5f;
}

/* The second wide integer finds one register left, so it goes on the stack and `d` takes that register. */
BOTH(wide, wide, long a, wide b, long c1, long c2, wide c, long d, long e, wide f) {
    assert(a == 1 && b == ((wide)2 << 70) && c1 == 3 && c2 == 4 && c == -((wide)5 << 64) && d == 6 && e == 7 && f == 8);
    return b + c - 1;
}

BOTH(struct pair, pair, struct pair p) { return (struct pair){p.second, p.first}; }
BOTH(struct mixed, mixed, struct mixed m) { return (struct mixed){m.real * 2, m.whole + 1}; }
BOTH(struct floats, floats, struct floats f) { return (struct floats){f.z, f.x, f.y}; }

BOTH(struct large, large, int add, struct large l, long last) {
    l.items[0] += add;
    l.items[39] += last;
    return l;
}

BOTH(long, aligned, struct aligned a) {
    volatile uintptr_t address = (uintptr_t)&a;
    assert(address % 64 == 0);
    return a.first - a.second;
}

/* Declared with whole registers here, to see the extension that the IR's attributes ask for. */
int theirs_extended(int a, unsigned b) { return a == -128 && b == 1; }
int ours_extended(long bits);
long ours_five(long x);
long ours_pressure(long x, long (*callback)(long));

static long twice(long x) { return 2 * x; }

int main(void) {
    assert(ours_ints(-1, 65535, -3, 4L << 40, true, 6, -7, 8) == -9);
    assert(ours_reals(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) == 0.5f);
    wide b = (wide)2 << 70, c = -((wide)5 << 64);
    assert(ours_wide(1, b, 3, 4, c, 6, 7, 8) == b + c - 1);
    struct pair p = ours_pair((struct pair){1, 2});
    assert(p.first == 2 && p.second == 1);
    struct mixed m = ours_mixed((struct mixed){1.5, 2});
    assert(m.real == 3 && m.whole == 3);
    struct floats f = ours_floats((struct floats){1, 2, 3});
    assert(f.x == 13 && f.y == 21 && f.z == 2);
    struct large original = {{[0] = 1, [20] = 2, [39] = 3}}, l = ours_large(10, original, 100);
    assert(l.items[0] == 11 && l.items[20] == 2 && l.items[39] == 103 && original.items[0] == 1);
    assert(ours_aligned((struct aligned){7, 2}) == 5);
    assert(ours_extended(0x1234581) == 1);
    assert(ours_five(3) == 3 + 5);
    /* The running sums stay in callee-saved registers across the calls. */
    long sum = 0, squares = 0;
    for (long i = 0; i < 10; i++) sum += ours_pressure(i, twice), squares += sum * sum;
    assert(sum == 254 * 45 && squares == 254L * 254 * 4917);
    puts("done");
}
