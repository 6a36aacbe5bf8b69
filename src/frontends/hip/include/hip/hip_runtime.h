#pragma once

/* HIP's language and its runtime API. Without capstan-hipcc it gives what host code needs, in C too. */

#include <hip/hip_runtime_api.h>

/* Programs count on getting these from AMD's header or from nvcc. As with CUDA, other compilers do not get
 * them unasked.
 */
#if defined(__HIP__) || defined(CAPSTAN_HIP_AMD_INCLUDES)
#include <assert.h>
#include <math.h>
#include <stdio.h>
#ifdef __cplusplus
extern "C++" {
#include <cstdint>
#include <new>
#include <utility>
}
#endif
#endif

/* These too, but they slow every compilation, so only builds that use ROCm's names get them unasked. */
#if defined(__cplusplus) && defined(CAPSTAN_HIP_AMD_INCLUDES)
extern "C++" {
#include <algorithm>
#include <string>
#include <thread>
}
#endif

#ifdef __HIP__
#include <hip/detail/atomics.h>
#include <hip/detail/intrinsics.h>
#include <hip/detail/math.h>
#include <hip/detail/surfaces.h>
#include <hip/detail/texture_references.h>
#include <hip/detail/textures.h>
#include <hip/detail/threads.h>
#include <hip/detail/unsupported.h>
#include <hip/detail/warps.h>

#define hipLaunchKernelGGL(kernel, ...) CAPSTAN_HIP_LAUNCH((kernel), __VA_ARGS__)
#define CAPSTAN_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
  do {                                                                     \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);    \
  } while (0)
#endif

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(variable) variable
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
