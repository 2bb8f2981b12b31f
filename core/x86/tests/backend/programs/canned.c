#include <assert.h>
#include <emmintrin.h>
#include <fenv.h>
#include <stdio.h>

int rounding(void);
long cycles_of_waiting(void *);
unsigned swap_control(unsigned);
unsigned char add_with_carry(unsigned char, unsigned long, unsigned long, unsigned long *);
unsigned char less_seven_and_borrow(unsigned, unsigned *);
long rounded(__m128d);
int truncated(__m128);

int main(void) {
    const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
    const long of_minus_two_and_three_quarters[] = {-2, -3, -2, -3};
    for (int mode = 0; mode < 4; mode++) {
        fesetround(modes[mode]);
        assert(rounding() == mode && rounded(_mm_set_sd(-2.75)) == of_minus_two_and_three_quarters[mode]);
    }
    assert(truncated(_mm_set_ss(-2.75f)) == -2);

    unsigned control = _mm_getcsr(), flushing = control | _MM_FLUSH_ZERO_ON, difference;
    assert(swap_control(flushing) == control && _mm_getcsr() == flushing);

    unsigned long sum;
    assert(add_with_carry(2, -2ul, 1, &sum) == 1 && sum == 0);
    assert(add_with_carry(0, -2ul, 1, &sum) == 0 && sum == -1ul);
    assert(less_seven_and_borrow(7, &difference) == 1 && difference == -1u);
    assert(less_seven_and_borrow(9, &difference) == 0 && difference == 1);
    assert(cycles_of_waiting(&sum) != 0);
    puts("done");
}
