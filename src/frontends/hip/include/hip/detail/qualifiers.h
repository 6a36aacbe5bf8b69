#pragma once

#include <hip/hip_common.h>

#define __HIP_PLATFORM_CAPSTAN__ 1

#define __global__ CAPSTAN_HIP_ATTRIBUTE(global)
#define __shared__ CAPSTAN_HIP_ATTRIBUTE(shared)
#define __constant__ CAPSTAN_HIP_ATTRIBUTE(constant)
#define __managed__ _Pragma("GCC error \"Capstan's HIP does not support __managed__; use hipMallocManaged\"")
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// A hint for register allocation, which is the driver's.
#define __launch_bounds__(...)

#define CAPSTAN_HIP_INLINE __device__ __forceinline__
