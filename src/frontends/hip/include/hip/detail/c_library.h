#pragma once

#include <hip/detail/qualifiers.h>

extern "C" {

// Merged calls would choose their format at run time.
__device__ __attribute__((nomerge, format(printf, 1, 2))) int printf(const char* format, ...);

// Clang's <new> needs these. capstan-hipcc refuses a kernel that reaches them.
__device__ void* malloc(__SIZE_TYPE__ bytes);
__device__ void free(void* pointer);

CAPSTAN_HIP_INLINE void* memcpy(void* destination, const void* source, __SIZE_TYPE__ bytes) {
  return __builtin_memcpy(destination, source, bytes);
}

CAPSTAN_HIP_INLINE void* memset(void* destination, int value, __SIZE_TYPE__ bytes) {
  return __builtin_memset(destination, value, bytes);
}

CAPSTAN_HIP_INLINE int abs(int x) { return x < 0 ? -x : x; }
CAPSTAN_HIP_INLINE long labs(long x) { return x < 0 ? -x : x; }
CAPSTAN_HIP_INLINE long long llabs(long long x) { return x < 0 ? -x : x; }

__device__ void __assert_fail(const char* condition, const char* file, unsigned line, const char* function);
}
