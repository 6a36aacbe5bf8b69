#pragma once

// HIP's language and its runtime API. Without capstan-hipcc it gives what host code needs.

#include <hip/hip_runtime_api.h>

#ifdef __cplusplus
#include <hip/detail/qualifiers.h>
#include <hip/hip_vector_types.h>
#endif

#ifdef __HIP__
#include <assert.h>
#include <hip/detail/atomics.h>
#include <hip/detail/intrinsics.h>
#include <hip/detail/math.h>
#include <hip/detail/threads.h>
#include <hip/detail/unsupported.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define hipLaunchKernelGGL(kernel, ...) CAPSTAN_HIP_LAUNCH((kernel), __VA_ARGS__)
#define CAPSTAN_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
  do {                                                                     \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);    \
  } while (0)
#endif

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(variable) variable
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
