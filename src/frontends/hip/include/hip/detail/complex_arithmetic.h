#pragma once

// What clang calls for products and quotients of complex numbers, which on the host is in libgcc. Unlike
// there, an infinite operand may give NaN.

#include <hip/detail/c_math.h>

#define CAPSTAN_HIP_COMPLEX(T, f, multiply, divide)                                                   \
  extern "C" CAPSTAN_HIP_INLINE _Complex T multiply(T a, T b, T c, T d) {                             \
    return __builtin_complex(a * c - b * d, a * d + b * c);                                           \
  }                                                                                                   \
  extern "C" CAPSTAN_HIP_INLINE _Complex T divide(T a, T b, T c, T d) {                               \
    int exponent = 0; /* The divisor is scaled, so that its square neither overflows nor vanishes. */ \
    frexp##f(fmax##f(fabs##f(c), fabs##f(d)), &exponent);                                             \
    c = ldexp##f(c, -exponent);                                                                       \
    d = ldexp##f(d, -exponent);                                                                       \
    const T square = c * c + d * d;                                                                   \
    return __builtin_complex(ldexp##f((a * c + b * d) / square, -exponent),                           \
                             ldexp##f((b * c - a * d) / square, -exponent));                          \
  }

CAPSTAN_HIP_COMPLEX(float, f, __mulsc3, __divsc3)
CAPSTAN_HIP_COMPLEX(double, , __muldc3, __divdc3)

#undef CAPSTAN_HIP_COMPLEX
