#pragma once

#include <hip/detail/spirv.h>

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
}

// The runtime looks at this variable after each kernel that can reach this function.
extern "C" __device__ inline __attribute__((noinline)) void __capstan_note_assertion() {
  static volatile int has_failed __asm__("__capstan_assertion") = 0;
  has_failed = 1;
}

// SPIR-V cannot end a kernel, and a thread that left could keep the others at a barrier, so it goes on.
extern "C" CAPSTAN_HIP_INLINE void __assert_fail(const char* condition, const char* file, unsigned line,
                                                 const char* function) {
  printf("%s:%u: %s: block [%lu,%lu,%lu], thread [%lu,%lu,%lu]: Assertion `%s' failed.\n", file, line,
         function, __spirv_BuiltInWorkgroupId(0), __spirv_BuiltInWorkgroupId(1),
         __spirv_BuiltInWorkgroupId(2), __spirv_BuiltInLocalInvocationId(0),
         __spirv_BuiltInLocalInvocationId(1), __spirv_BuiltInLocalInvocationId(2), condition);
  __capstan_note_assertion();
}
