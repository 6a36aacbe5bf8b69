#pragma once

#include <hip/detail/math.h>

// Bits

#define CAPSTAN_HIP_AS(name, To, From) \
  CAPSTAN_HIP_INLINE To name(From x) { return __builtin_bit_cast(To, x); }

CAPSTAN_HIP_AS(__float_as_int, int, float)
CAPSTAN_HIP_AS(__float_as_uint, unsigned, float)
CAPSTAN_HIP_AS(__int_as_float, float, int)
CAPSTAN_HIP_AS(__uint_as_float, float, unsigned)
CAPSTAN_HIP_AS(__double_as_longlong, long long, double)
CAPSTAN_HIP_AS(__longlong_as_double, double, long long)

CAPSTAN_HIP_INLINE int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
CAPSTAN_HIP_INLINE int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
CAPSTAN_HIP_INLINE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

template <class T>
CAPSTAN_HIP_INLINE T __ldg(const T* pointer) {
  return *pointer;
}

// Integers

CAPSTAN_HIP_OPENCL(clz)
CAPSTAN_HIP_OPENCL(s_mul_hi)
CAPSTAN_HIP_OPENCL(u_mul_hi)

CAPSTAN_HIP_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
CAPSTAN_HIP_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
CAPSTAN_HIP_INLINE int __clz(int x) { return __spirv_ocl_clz(x); }
CAPSTAN_HIP_INLINE int __clzll(long long x) { return static_cast<int>(__spirv_ocl_clz(x)); }
CAPSTAN_HIP_INLINE int __ffs(int x) { return 32 - __clz(x & (0U - x)); }
CAPSTAN_HIP_INLINE int __ffsll(long long x) { return 64 - __clzll(x & (0ULL - x)); }

// The steps are apart from each other, or the optimiser makes an instruction of them that needs an extension.
CAPSTAN_HIP_OPENCL(bitselect)
CAPSTAN_HIP_INLINE unsigned long long __brevll(unsigned long long x) {
  unsigned long long mask = ~0ULL;
#pragma unroll
  for (int shift = 32; shift != 0; shift /= 2) {
    mask ^= mask << shift;
    x = __spirv_ocl_bitselect(x << shift, x >> shift, mask);
  }
  return x;
}
CAPSTAN_HIP_INLINE unsigned __brev(unsigned x) { return static_cast<unsigned>(__brevll(x) >> 32); }

CAPSTAN_HIP_INLINE int __mulhi(int x, int y) { return __spirv_ocl_s_mul_hi(x, y); }
CAPSTAN_HIP_INLINE unsigned __umulhi(unsigned x, unsigned y) { return __spirv_ocl_u_mul_hi(x, y); }
CAPSTAN_HIP_INLINE long long __mul64hi(long long x, long long y) { return __spirv_ocl_s_mul_hi(x, y); }
CAPSTAN_HIP_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __spirv_ocl_u_mul_hi(x, y);
}
CAPSTAN_HIP_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
CAPSTAN_HIP_INLINE int __mul24(int x, int y) {
  const auto low_bits = [](unsigned z) { return ((z & 0xFFFFFF) ^ 0x800000) - 0x800000; };
  return static_cast<int>(low_bits(x) * low_bits(y));
}

CAPSTAN_HIP_INLINE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
CAPSTAN_HIP_INLINE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
CAPSTAN_HIP_INLINE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
CAPSTAN_HIP_INLINE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
CAPSTAN_HIP_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) { return max(x, y) - min(x, y) + z; }
CAPSTAN_HIP_INLINE unsigned __sad(int x, int y, unsigned z) {
  return static_cast<unsigned>(max(x, y)) - min(x, y) + z;
}

namespace __capstan {
CAPSTAN_HIP_INLINE unsigned long long joined(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}
}  // namespace __capstan

CAPSTAN_HIP_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(__capstan::joined(low, high) << min(shift, 32U) >> 32);
}
CAPSTAN_HIP_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(__capstan::joined(low, high) >> min(shift, 32U));
}
CAPSTAN_HIP_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
CAPSTAN_HIP_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}
CAPSTAN_HIP_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    result |= (__capstan::joined(low, high) >> 8 * (selectors >> 4 * byte & 7) & 0xFF) << 8 * byte;
  }
  return result;
}

// Faster and less exact

#define CAPSTAN_HIP_FAST(name)      \
  CAPSTAN_HIP_OPENCL(native_##name) \
  CAPSTAN_HIP_INLINE float __##name##f(float x) { return __spirv_ocl_native_##name(x); }

CAPSTAN_HIP_FAST(cos)
CAPSTAN_HIP_FAST(exp)
CAPSTAN_HIP_FAST(exp10)
CAPSTAN_HIP_FAST(log)
CAPSTAN_HIP_FAST(log10)
CAPSTAN_HIP_FAST(log2)
CAPSTAN_HIP_FAST(sin)
CAPSTAN_HIP_FAST(tan)
CAPSTAN_HIP_OPENCL(native_divide)
CAPSTAN_HIP_OPENCL(native_powr)

CAPSTAN_HIP_INLINE float __fdividef(float x, float y) { return __spirv_ocl_native_divide(x, y); }
CAPSTAN_HIP_INLINE float __powf(float x, float y) { return __spirv_ocl_native_powr(x, y); }
CAPSTAN_HIP_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
CAPSTAN_HIP_INLINE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

// Rounded to the nearest, and never fused with a neighbour. A fused operation's result is rounded already.

#define CAPSTAN_HIP_NEAREST(T, f, letter)                                          \
  CAPSTAN_HIP_INLINE T __fma##f##_rn(T x, T y, T z) { return fma##f(x, y, z); }    \
  CAPSTAN_HIP_INLINE T __##letter##add_rn(T x, T y) { return fma##f(x, 1, y); }    \
  CAPSTAN_HIP_INLINE T __##letter##sub_rn(T x, T y) { return fma##f(y, -1, x); }   \
  CAPSTAN_HIP_INLINE T __##letter##mul_rn(T x, T y) { return fma##f(x, y, -T{}); } \
  CAPSTAN_HIP_INLINE T __##letter##div_rn(T x, T y) { return x / y; }              \
  CAPSTAN_HIP_INLINE T __##letter##rcp_rn(T x) { return 1 / x; }                   \
  CAPSTAN_HIP_INLINE T __##letter##sqrt_rn(T x) { return sqrt##f(x); }

CAPSTAN_HIP_NEAREST(float, f, f)
CAPSTAN_HIP_NEAREST(double, , d)

// Conversions. Those to integers saturate, and make 0 of NaN.

namespace __capstan {
template <class To, class From>
CAPSTAN_HIP_INLINE To saturated(From x, From whole) {
  constexpr To highest = static_cast<std::make_unsigned_t<To>>(-1) >> std::is_signed<To>::value;
  constexpr To lowest = ~highest;
  if (__builtin_isnan(x)) return 0;
  if (whole >= static_cast<From>(highest)) return highest;
  if (whole <= static_cast<From>(lowest)) return lowest;
  return static_cast<To>(whole);
}
}  // namespace __capstan

#define CAPSTAN_HIP_CONVERT(Real, f, name, Integer)           \
  CAPSTAN_HIP_INLINE Integer __##Real##2##name##_rn(Real x) { \
    return __capstan::saturated<Integer>(x, rint##f(x));      \
  }                                                           \
  CAPSTAN_HIP_INLINE Integer __##Real##2##name##_rz(Real x) { \
    return __capstan::saturated<Integer>(x, trunc##f(x));     \
  }                                                           \
  CAPSTAN_HIP_INLINE Integer __##Real##2##name##_ru(Real x) { \
    return __capstan::saturated<Integer>(x, ceil##f(x));      \
  }                                                           \
  CAPSTAN_HIP_INLINE Integer __##Real##2##name##_rd(Real x) { \
    return __capstan::saturated<Integer>(x, floor##f(x));     \
  }                                                           \
  CAPSTAN_HIP_INLINE Real __##name##2##Real##_rn(Integer x) { return static_cast<Real>(x); }

CAPSTAN_HIP_CONVERT(float, f, int, int)
CAPSTAN_HIP_CONVERT(float, f, uint, unsigned)
CAPSTAN_HIP_CONVERT(float, f, ll, long long)
CAPSTAN_HIP_CONVERT(float, f, ull, unsigned long long)
CAPSTAN_HIP_CONVERT(double, , int, int)
CAPSTAN_HIP_CONVERT(double, , uint, unsigned)
CAPSTAN_HIP_CONVERT(double, , ll, long long)
CAPSTAN_HIP_CONVERT(double, , ull, unsigned long long)

CAPSTAN_HIP_INLINE float __double2float_rn(double x) { return static_cast<float>(x); }

#undef CAPSTAN_HIP_CONVERT
#undef CAPSTAN_HIP_NEAREST
#undef CAPSTAN_HIP_FAST
#undef CAPSTAN_HIP_AS
