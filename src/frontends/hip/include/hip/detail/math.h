#pragma once

// HIP's mathematical functions beyond C's, and the overloads of <cmath> that are not constexpr.

#include <hip/detail/c_math.h>
#include <math.h>
#include <stdlib.h>

#include <type_traits>

namespace std {
CAPSTAN_HIP_INLINE long abs(long x) { return ::labs(x); }
CAPSTAN_HIP_INLINE long long abs(long long x) { return ::llabs(x); }
CAPSTAN_HIP_INLINE float frexp(float x, int* exponent) { return ::frexpf(x, exponent); }
CAPSTAN_HIP_INLINE float modf(float x, float* whole) { return ::modff(x, whole); }
CAPSTAN_HIP_INLINE float remquo(float x, float y, int* quotient) { return ::remquof(x, y, quotient); }
}  // namespace std

using std::abs;
using std::frexp;
using std::modf;
using std::remquo;

CAPSTAN_HIP_OPENCL(cospi)
CAPSTAN_HIP_OPENCL(rsqrt)
CAPSTAN_HIP_OPENCL(sinpi)

#define CAPSTAN_HIP_MATH_EXTRAS(T, f)                                                                       \
  CAPSTAN_HIP_INLINE T rsqrt##f(T x) { return __spirv_ocl_rsqrt(x); }                                       \
  CAPSTAN_HIP_INLINE T rcbrt##f(T x) { return 1 / cbrt##f(x); }                                             \
  CAPSTAN_HIP_INLINE T rhypot##f(T x, T y) { return 1 / hypot##f(x, y); }                                   \
  CAPSTAN_HIP_INLINE T norm3d##f(T x, T y, T z) { return hypot##f(hypot##f(x, y), z); }                     \
  CAPSTAN_HIP_INLINE T norm4d##f(T x, T y, T z, T w) { return hypot##f(hypot##f(x, y), hypot##f(z, w)); }   \
  CAPSTAN_HIP_INLINE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                         \
  CAPSTAN_HIP_INLINE T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }                 \
  CAPSTAN_HIP_INLINE T normcdf##f(T x) { return erfc##f(x * static_cast<T>(-0.70710678118654752440)) / 2; } \
  CAPSTAN_HIP_INLINE T sinpi##f(T x) { return __spirv_ocl_sinpi(x); }                                       \
  CAPSTAN_HIP_INLINE T cospi##f(T x) { return __spirv_ocl_cospi(x); }                                       \
  CAPSTAN_HIP_INLINE void sincospi##f(T x, T* sine, T* cosine) {                                            \
    *sine = sinpi##f(x);                                                                                    \
    *cosine = cospi##f(x);                                                                                  \
  }

CAPSTAN_HIP_MATH_EXTRAS(double, )
CAPSTAN_HIP_MATH_EXTRAS(float, f)

// Otherwise a float would be widened, and need a device with doubles.
#define CAPSTAN_HIP_FOR_FLOAT(name)                                            \
  template <class T, std::enable_if_t<std::is_same<T, float>::value, int> = 0> \
  CAPSTAN_HIP_INLINE float name(T x) {                                         \
    return name##f(x);                                                         \
  }

CAPSTAN_HIP_FOR_FLOAT(cospi)
CAPSTAN_HIP_FOR_FLOAT(exp10)
CAPSTAN_HIP_FOR_FLOAT(normcdf)
CAPSTAN_HIP_FOR_FLOAT(rcbrt)
CAPSTAN_HIP_FOR_FLOAT(rsqrt)
CAPSTAN_HIP_FOR_FLOAT(sinpi)

CAPSTAN_HIP_INLINE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
CAPSTAN_HIP_INLINE float fdividef(float x, float y) { return x / y; }

// Functions and not a template, so that they win over std::min after `using namespace std`.
#define CAPSTAN_HIP_MIN_MAX(T, least, greatest)                 \
  __host__ CAPSTAN_HIP_INLINE T min(T a, T b) { return least; } \
  __host__ CAPSTAN_HIP_INLINE T max(T a, T b) { return greatest; }

CAPSTAN_HIP_MIN_MAX(int, b < a ? b : a, a < b ? b : a)
CAPSTAN_HIP_MIN_MAX(unsigned, b < a ? b : a, a < b ? b : a)
CAPSTAN_HIP_MIN_MAX(long, b < a ? b : a, a < b ? b : a)
CAPSTAN_HIP_MIN_MAX(unsigned long, b < a ? b : a, a < b ? b : a)
CAPSTAN_HIP_MIN_MAX(long long, b < a ? b : a, a < b ? b : a)
CAPSTAN_HIP_MIN_MAX(unsigned long long, b < a ? b : a, a < b ? b : a)
CAPSTAN_HIP_MIN_MAX(float, fminf(a, b), fmaxf(a, b))
CAPSTAN_HIP_MIN_MAX(double, fmin(a, b), fmax(a, b))

namespace __capstan {
template <class First, class Second>
using Mixed = std::enable_if_t<std::is_arithmetic<First>::value && std::is_arithmetic<Second>::value &&
                                   !std::is_same<First, Second>::value,
                               decltype(First{} + Second{})>;
}

template <class First, class Second, class T = __capstan::Mixed<First, Second>>
__host__ CAPSTAN_HIP_INLINE T min(First a, Second b) {
  return ::min(static_cast<T>(a), static_cast<T>(b));
}

template <class First, class Second, class T = __capstan::Mixed<First, Second>>
__host__ CAPSTAN_HIP_INLINE T max(First a, Second b) {
  return ::max(static_cast<T>(a), static_cast<T>(b));
}

#undef CAPSTAN_HIP_MIN_MAX
#undef CAPSTAN_HIP_FOR_FLOAT
#undef CAPSTAN_HIP_MATH_EXTRAS
