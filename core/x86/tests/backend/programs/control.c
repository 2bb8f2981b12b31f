#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

long ours_interpret(const char *code);
double ours_math(double x);
void ours_memory(char *to, const char *from, char byte);

int main(void) {
    assert(ours_interpret("\0\0\1\0\1\1\2") == 20 && ours_interpret("\2") == -1);
    assert(ours_math(10.5) == floor(10.5) + fmod(10.5, 4) + 10.5 * 10.5 + 4);
    char from[64], to[128] = {0}, expected[128] = {0};
    for (int i = 0; i < 64; i++) from[i] = i + 1;
    ours_memory(to, from, -2);
    memcpy(expected, from, 63), memmove(expected + 2, expected, 11), memset(expected + 70, -2, 15), memset(expected + 20, 0, 19);
    assert(!memcmp(to, expected, 128));
    puts("done");
}
