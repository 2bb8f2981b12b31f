#include <assert.h>
#include <math.h>
#include <stdio.h>

typedef _Float16 half;
typedef long double x86_fp80;
typedef __float128 fp128;
typedef int v4i __attribute__((vector_size(16)));
typedef float v4f __attribute__((vector_size(16)));
typedef float v2f __attribute__((vector_size(8)));

#define SAME(a, b) assert((a) == (b) || (a) != (a) && (b) != (b))
#define CHECK(T) \
    do { \
        T formula_##T(T, T), from_long_##T(long); \
        int order_##T(T, T); \
        double to_double_##T(T); \
        long to_long_##T(T); \
        T values[] = {0, 1, -2.5, (T)1 / 3, 1000, INFINITY, NAN}; \
        for (int i = 0; i < 7; i++) { \
            T a = values[i]; \
            for (int j = 0; j < 7; j++) { \
                T b = values[j]; \
                volatile T difference = a - b, product = a * b, sum = product + a; \
                SAME(formula_##T(a, b), (T)(-difference / sum)); \
                assert(order_##T(a, b) == \
                              (a < b) + 2 * (a == b) + 4 * !(a >= b) + 8 * (a < b || a > b) + 16 * (i == 5)); \
            } \
            SAME(to_double_##T(a), (double)a); \
            assert(to_long_##T(a) == (i < 5 ? (long)a : i == 5 ? __LONG_MAX__ : 0)); \
            assert(from_long_##T(-12345l << 8 * i | 1) == (T)(-12345l << 8 * i | 1)); \
        } \
    } while (0)

_Complex long double swap_parts(long double, int, long double);
long double call_back(long double), root_and_floor(long double);
v4i ninth(v4i, v4i, v4i, v4i, v4i, v4i, v4i, v2f, v4i), library(v4i, v4i);
double huge_to_double(long, long, long);
long top_of_huge(double, long);
float sum_over_greatest(v4f);

_Complex long double make_complex(long double real, double imaginary) {
    return __builtin_complex(real, (long double)imaginary);
}

int main(void) {
    CHECK(half);
    CHECK(x86_fp80);
    CHECK(fp128);
    // The x87 stack has eight places, so a leak would show.
    for (int i = 0; i < 20; i++) {
        assert(swap_parts(1, 0, 2) == __builtin_complex(2.0l, 1.0l));
        assert(call_back(10) == 7);
        assert(root_and_floor(2) == sqrtl(2) + 1);
    }
    v4i zero = {0}, sum = ninth((v4i){1, 2, 3, 4}, zero, zero, zero, zero, zero, zero, (v2f){5, 6}, (v4i){10, 20, 30, 40});
    assert(sum[0] == 11 && sum[1] == 22 && sum[2] == 33 && sum[3] == 6);
    v4i products = library((v4i){0x20003, 1, 2, 3}, (v4i){0x40005, 1, 2, 3});
    assert(products[0] == 4 * 23 && products[3] == 4 * 9);
    assert(sum_over_greatest((v4f){2, 8, 4, 1}) == 2);
    for (long shift = 0; shift < 230; shift += 23) {
        assert(huge_to_double(-12345, shift, 0) == ldexp(-12345, shift));
        assert(top_of_huge(ldexp(-12345, shift), shift) == -12345);
        // Halfway between two doubles, so the lowest bit decides.
        assert(huge_to_double((1l << 53) + 1, shift + 1, 0) == ldexp(1l << 53, shift + 1));
        assert(huge_to_double((1l << 53) + 1, shift + 1, 1) == ldexp((1l << 53) + 2, shift + 1));
    }
    assert(top_of_huge(-0.9, 0) == 0 && top_of_huge(7.9, 0) == 7);
    puts("done");
}
