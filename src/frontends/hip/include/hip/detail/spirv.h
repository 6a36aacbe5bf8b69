#pragma once

// llvm-spirv makes a call of one of these into the SPIR-V instruction or built-in of that name.

#include <hip/detail/qualifiers.h>

#define CAPSTAN_HIP_PURE __device__ __attribute__((const))

CAPSTAN_HIP_PURE unsigned long __spirv_BuiltInLocalInvocationId(int);
CAPSTAN_HIP_PURE unsigned long __spirv_BuiltInWorkgroupId(int);
CAPSTAN_HIP_PURE unsigned long __spirv_BuiltInWorkgroupSize(int);
CAPSTAN_HIP_PURE unsigned long __spirv_BuiltInNumWorkgroups(int);

__device__ void __spirv_ControlBarrier(int execution, int scope, int semantics);
__device__ void __spirv_MemoryBarrier(int scope, int semantics);

template <class T>
__device__ T __spirv_AtomicLoad(T*, int scope, int semantics);
template <class T>
__device__ T __spirv_AtomicCompareExchange(T*, int scope, int if_equal, int if_not, T value, T expected);

// CAPSTAN_HIP_OPENCL(name) declares an instruction of OpenCL.std, whose result has its first operand's type.
#define CAPSTAN_HIP_OPENCL(name)    \
  template <class T, class... More> \
  CAPSTAN_HIP_PURE T __spirv_ocl_##name(T, More...);

namespace __capstan {
constexpr int system_scope = 0;
constexpr int device_scope = 1;
constexpr int block_scope = 2;
constexpr int relaxed = 0;
constexpr int orders_all_memory = 0x310;  // Sequentially consistent, for shared and global memory.
}  // namespace __capstan
