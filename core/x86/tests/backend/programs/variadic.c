#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int ours_format(char *out, double unused, const char *format, ...);
double ours_sum(int pairs, ...);
double ours_call(void);

double theirs_sum(int pairs, ...) {
    va_list list;
    va_start(list, pairs);
    double sum = 0;
    while (pairs--) {
        int whole = va_arg(list, int);
        sum += whole * va_arg(list, double);
    }
    va_end(list);
    return sum;
}

int main(void) {
    char text[100];
    ours_format(text, 0, "%d %g %s %d %d %d %ld %g %g %g %g %g %g %g %g", 1, 2.5, "three", 4, 5, 6, 7L, 8., 9., 10., 11., 12., 13., 14., 15.);
    assert(!strcmp(text, "1 2.5 three 4 5 6 7 8 9 10 11 12 13 14 15"));
    assert(ours_sum(10, 1, 1., 2, 2., 3, 3., 4, 4., 5, 5., 6, 6., 7, 7., 8, 8., 9, 9., 10, 10.) == 385);
    assert(ours_call() == 285);
    puts("done");
}
