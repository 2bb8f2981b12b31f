#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

extern const struct { char tag; const char *text; long *inner; int (*function)(void); } table;
extern long numbers[3], second_number, counter, shared_common;
extern int order, maximum;
extern _Thread_local long ours_local;
extern unsigned __int128 wide_counter;
_Thread_local long theirs_local = 7;
int replaced(void) { return 2; }
long ours_locals(void);
int ours_linkage(void);
void ours_count(int value);

static void *work(void *id) {
    assert(ours_locals() == 5 + 7 && ours_local == 6 && theirs_local == 8);
    for (int i = 0; i < 50000; i++) ours_count(i + (long)id);
    return 0;
}

int main(void) {
    assert(order == 12 && shared_common == 0);
    assert(table.tag == 'x' && !strcmp(table.text, "a\"b\\\n\3771") && table.inner == &numbers[2] && table.function() == 2);
    assert(numbers[2] == -3 && &second_number == &numbers[1]);
    assert(ours_linkage() == 2 + 40);
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    assert(counter == 150000 && maximum == 50001 && wide_counter == (unsigned __int128)150000 << 63 && ours_local == 5);
    puts("done");
}
