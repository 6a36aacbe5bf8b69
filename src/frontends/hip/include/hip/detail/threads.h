#pragma once

// Indices, barriers and fences.

#include <hip/detail/atomics.h>
#include <hip/detail/spirv.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

namespace __capstan {

#define CAPSTAN_HIP_AXIS(name, axis, built_in)                     \
  __declspec(property(get = get_##name)) unsigned name;            \
  static CAPSTAN_HIP_INLINE unsigned get_##name() {                \
    return static_cast<unsigned>(__spirv_BuiltIn##built_in(axis)); \
  }

#define CAPSTAN_HIP_COORDINATES(built_in)                           \
  struct built_in {                                                 \
    CAPSTAN_HIP_AXIS(x, 0, built_in)                                \
    CAPSTAN_HIP_AXIS(y, 1, built_in)                                \
    CAPSTAN_HIP_AXIS(z, 2, built_in)                                \
    CAPSTAN_HIP_INLINE operator dim3() const { return {x, y, z}; }  \
    CAPSTAN_HIP_INLINE operator uint3() const { return {x, y, z}; } \
  };

CAPSTAN_HIP_COORDINATES(LocalInvocationId)
CAPSTAN_HIP_COORDINATES(WorkgroupId)
CAPSTAN_HIP_COORDINATES(WorkgroupSize)
CAPSTAN_HIP_COORDINATES(NumWorkgroups)

#undef CAPSTAN_HIP_COORDINATES
#undef CAPSTAN_HIP_AXIS

}  // namespace __capstan

static constexpr __capstan::LocalInvocationId threadIdx{};
static constexpr __capstan::WorkgroupId blockIdx{};
static constexpr __capstan::WorkgroupSize blockDim{};
static constexpr __capstan::NumWorkgroups gridDim{};

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

CAPSTAN_HIP_INLINE void __syncthreads() {
  __spirv_ControlBarrier(__capstan::block_scope, __capstan::block_scope, __capstan::orders_all_memory);
}

CAPSTAN_HIP_INLINE void __threadfence_block() {
  __spirv_MemoryBarrier(__capstan::block_scope, __capstan::orders_all_memory);
}
CAPSTAN_HIP_INLINE void __threadfence() {
  __spirv_MemoryBarrier(__capstan::device_scope, __capstan::orders_all_memory);
}
CAPSTAN_HIP_INLINE void __threadfence_system() {
  __spirv_MemoryBarrier(__capstan::system_scope, __capstan::orders_all_memory);
}

// Through shared memory, since work-group functions are optional in OpenCL.
CAPSTAN_HIP_INLINE int __syncthreads_count(int predicate) {
  __shared__ int count;
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) count = 0;
  __syncthreads();
  if (predicate != 0) atomicAdd_block(&count, 1);
  __syncthreads();
  const int result = count;
  __syncthreads();
  return result;
}

CAPSTAN_HIP_INLINE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
CAPSTAN_HIP_INLINE int __syncthreads_and(int predicate) { return __syncthreads_count(predicate == 0) == 0; }
