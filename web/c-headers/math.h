#pragma once
#include <sys/cdefs.h>

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VALL __builtin_huge_vall()
#undef INFINITY
#define INFINITY __builtin_inff()
#undef NAN
#define NAN __builtin_nanf("")
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isinf(x) __builtin_isinf_sign(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

/* Each function exists for double, float and long double. */
#define __ONE(name) double name(double); float name##f(float); long double name##l(long double);
#define __TWO(name) double name(double, double); float name##f(float, float); long double name##l(long double, long double);
#define __WITH(name, type) double name(double, type); float name##f(float, type); long double name##l(long double, type);
#define __TO(type, name) type name(double); type name##f(float); type name##l(long double);

__BEGIN_DECLS
__ONE(acos) __ONE(acosh) __ONE(asin) __ONE(asinh) __ONE(atan) __ONE(atanh)
__ONE(cbrt) __ONE(ceil) __ONE(cos) __ONE(cosh) __ONE(erf) __ONE(erfc)
__ONE(exp) __ONE(exp2) __ONE(expm1) __ONE(fabs) __ONE(floor) __ONE(lgamma)
__ONE(log) __ONE(log10) __ONE(log1p) __ONE(log2) __ONE(logb) __ONE(nearbyint)
__ONE(rint) __ONE(round) __ONE(sin) __ONE(sinh) __ONE(sqrt) __ONE(tan)
__ONE(tanh) __ONE(tgamma) __ONE(trunc)
__TWO(atan2) __TWO(copysign) __TWO(fdim) __TWO(fmax) __TWO(fmin) __TWO(fmod)
__TWO(hypot) __TWO(nextafter) __TWO(pow) __TWO(remainder)
__WITH(frexp, int *) __WITH(ldexp, int) __WITH(scalbn, int) __WITH(scalbln, long) __WITH(nexttoward, long double)
__TO(int, ilogb) __TO(long, lrint) __TO(long, lround) __TO(long long, llrint) __TO(long long, llround)

double fma(double, double, double);
float fmaf(float, float, float);
long double fmal(long double, long double, long double);
double modf(double, double *);
float modff(float, float *);
long double modfl(long double, long double *);
double remquo(double, double, int *);
float remquof(float, float, int *);
long double remquol(long double, long double, int *);
double nan(const char *);
float nanf(const char *);
long double nanl(const char *);
__END_DECLS
