#include <assert.h>
#include <stdio.h>

int through_barrier(int);
long arithmetic(long, long, int *);
double root(double);
long dialects_and_labels(long);

int main(void) {
    int count = 0;
    for (long i = 0; i < 5; i++) {
        assert(through_barrier(i) == i);
        assert(arithmetic(i, 2, &count) == (i + 103) * i);
    }
    assert(count == 5 && root(6.25) == 2.5);
    assert(dialects_and_labels(3) == 12 && dialects_and_labels(-5) == 20);
    puts("done");
}
