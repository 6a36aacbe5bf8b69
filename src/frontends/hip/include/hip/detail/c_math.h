#pragma once

// The device side of C's <math.h>. The overloads of <cmath> are constexpr, so they serve device code as they
// are, and their built-ins become calls of these.

#include <hip/detail/spirv.h>

#define CAPSTAN_HIP_MATH_1(name)                                                        \
  CAPSTAN_HIP_OPENCL(name)                                                              \
  extern "C" CAPSTAN_HIP_INLINE double name(double x) { return __spirv_ocl_##name(x); } \
  extern "C" CAPSTAN_HIP_INLINE float name##f(float x) { return __spirv_ocl_##name(x); }

#define CAPSTAN_HIP_MATH_2(name)                                                                     \
  CAPSTAN_HIP_OPENCL(name)                                                                           \
  extern "C" CAPSTAN_HIP_INLINE double name(double x, double y) { return __spirv_ocl_##name(x, y); } \
  extern "C" CAPSTAN_HIP_INLINE float name##f(float x, float y) { return __spirv_ocl_##name(x, y); }

CAPSTAN_HIP_MATH_1(acos)
CAPSTAN_HIP_MATH_1(acosh)
CAPSTAN_HIP_MATH_1(asin)
CAPSTAN_HIP_MATH_1(asinh)
CAPSTAN_HIP_MATH_1(atan)
CAPSTAN_HIP_MATH_1(atanh)
CAPSTAN_HIP_MATH_1(cbrt)
CAPSTAN_HIP_MATH_1(ceil)
CAPSTAN_HIP_MATH_1(cos)
CAPSTAN_HIP_MATH_1(cosh)
CAPSTAN_HIP_MATH_1(erf)
CAPSTAN_HIP_MATH_1(erfc)
CAPSTAN_HIP_MATH_1(exp)
CAPSTAN_HIP_MATH_1(exp10)
CAPSTAN_HIP_MATH_1(exp2)
CAPSTAN_HIP_MATH_1(expm1)
CAPSTAN_HIP_MATH_1(fabs)
CAPSTAN_HIP_MATH_1(floor)
CAPSTAN_HIP_MATH_1(lgamma)
CAPSTAN_HIP_MATH_1(log)
CAPSTAN_HIP_MATH_1(log10)
CAPSTAN_HIP_MATH_1(log1p)
CAPSTAN_HIP_MATH_1(log2)
CAPSTAN_HIP_MATH_1(logb)
CAPSTAN_HIP_MATH_1(rint)
CAPSTAN_HIP_MATH_1(round)
CAPSTAN_HIP_MATH_1(sin)
CAPSTAN_HIP_MATH_1(sinh)
CAPSTAN_HIP_MATH_1(sqrt)
CAPSTAN_HIP_MATH_1(tan)
CAPSTAN_HIP_MATH_1(tanh)
CAPSTAN_HIP_MATH_1(tgamma)
CAPSTAN_HIP_MATH_1(trunc)

CAPSTAN_HIP_MATH_2(atan2)
CAPSTAN_HIP_MATH_2(copysign)
CAPSTAN_HIP_MATH_2(fdim)
CAPSTAN_HIP_MATH_2(fmax)
CAPSTAN_HIP_MATH_2(fmin)
CAPSTAN_HIP_MATH_2(fmod)
CAPSTAN_HIP_MATH_2(hypot)
CAPSTAN_HIP_MATH_2(nextafter)
CAPSTAN_HIP_MATH_2(pow)
CAPSTAN_HIP_MATH_2(remainder)

CAPSTAN_HIP_OPENCL(fma)
CAPSTAN_HIP_OPENCL(ldexp)
template <class T>
CAPSTAN_HIP_PURE int __spirv_ocl_ilogb(T);
template <class T>
__device__ T __spirv_ocl_remquo(T, T, int*);

// Results that come through a pointer are computed apart where they can be, which keeps them in registers.
#define CAPSTAN_HIP_MATH_REST(T, f)                                                                      \
  extern "C" {                                                                                           \
  CAPSTAN_HIP_INLINE T fma##f(T x, T y, T z) { return __spirv_ocl_fma(x, y, z); }                        \
  CAPSTAN_HIP_INLINE T nearbyint##f(T x) { return rint##f(x); }                                          \
  CAPSTAN_HIP_INLINE long lrint##f(T x) { return static_cast<long>(rint##f(x)); }                        \
  CAPSTAN_HIP_INLINE long long llrint##f(T x) { return static_cast<long long>(rint##f(x)); }             \
  CAPSTAN_HIP_INLINE long lround##f(T x) { return static_cast<long>(round##f(x)); }                      \
  CAPSTAN_HIP_INLINE long long llround##f(T x) { return static_cast<long long>(round##f(x)); }           \
  CAPSTAN_HIP_INLINE int ilogb##f(T x) {                                                                 \
    return __builtin_isnan(x) || x == 0 ? -__INT_MAX__ - 1 : __spirv_ocl_ilogb(x);                       \
  }                                                                                                      \
  CAPSTAN_HIP_INLINE T ldexp##f(T x, int n) { return __spirv_ocl_ldexp(x, n); }                          \
  CAPSTAN_HIP_INLINE T scalbn##f(T x, int n) { return ldexp##f(x, n); }                                  \
  CAPSTAN_HIP_INLINE T scalbln##f(T x, long n) {                                                         \
    return ldexp##f(x, n > 9999 ? 9999 : n < -9999 ? -9999 : static_cast<int>(n));                       \
  }                                                                                                      \
  CAPSTAN_HIP_INLINE T frexp##f(T x, int* exponent) {                                                    \
    *exponent = __builtin_isfinite(x) && x != 0 ? __spirv_ocl_ilogb(x) + 1 : 0;                          \
    return ldexp##f(x, -*exponent);                                                                      \
  }                                                                                                      \
  CAPSTAN_HIP_INLINE T modf##f(T x, T* whole) {                                                          \
    *whole = trunc##f(x);                                                                                \
    return copysign##f(__builtin_isinf(x) ? 0 : x - *whole, x);                                          \
  }                                                                                                      \
  CAPSTAN_HIP_INLINE T remquo##f(T x, T y, int* quotient) { return __spirv_ocl_remquo(x, y, quotient); } \
  CAPSTAN_HIP_INLINE void sincos##f(T x, T* sine, T* cosine) {                                           \
    *sine = sin##f(x);                                                                                   \
    *cosine = cos##f(x);                                                                                 \
  }                                                                                                      \
  CAPSTAN_HIP_INLINE T nan##f(const char*) { return __builtin_nan##f(""); }                              \
  }

CAPSTAN_HIP_MATH_REST(double, )
CAPSTAN_HIP_MATH_REST(float, f)

#undef CAPSTAN_HIP_MATH_REST
#undef CAPSTAN_HIP_MATH_2
#undef CAPSTAN_HIP_MATH_1
