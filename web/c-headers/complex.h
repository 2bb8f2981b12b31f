#pragma once

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))

/* Each function exists for double, float and long double. */
#define __PART(name) double name(double complex); float name##f(float complex); long double name##l(long double complex);
#define __WHOLE(name) double complex name(double complex); float complex name##f(float complex); \
  long double complex name##l(long double complex);

__PART(cabs) __PART(carg) __PART(cimag) __PART(creal)
__WHOLE(cacos) __WHOLE(cacosh) __WHOLE(casin) __WHOLE(casinh) __WHOLE(catan) __WHOLE(catanh)
__WHOLE(ccos) __WHOLE(ccosh) __WHOLE(cexp) __WHOLE(clog) __WHOLE(conj) __WHOLE(cproj)
__WHOLE(csin) __WHOLE(csinh) __WHOLE(csqrt) __WHOLE(ctan) __WHOLE(ctanh)

double complex cpow(double complex, double complex);
float complex cpowf(float complex, float complex);
long double complex cpowl(long double complex, long double complex);
