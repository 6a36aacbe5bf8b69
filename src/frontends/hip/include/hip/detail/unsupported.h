#pragma once

// The names by which device code enters a feature that is missing, so that the compiler can say which.

#include <hip/detail/qualifiers.h>

#define CAPSTAN_HIP_LACKS(feature) __attribute__((unavailable("Capstan's HIP does not support " feature)))
#define CAPSTAN_HIP_NO_CALL(name, feature)     \
  template <class T = int, class... Arguments> \
  __device__ T name(Arguments...) CAPSTAN_HIP_LACKS(feature);

// No driver promises that a block's threads run in step, or in groups of one size.
extern const __device__ int warpSize CAPSTAN_HIP_LACKS("warp functions");
CAPSTAN_HIP_NO_CALL(__shfl, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_up, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_down, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_xor, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_up_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_down_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__shfl_xor_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__ballot, "warp functions")
CAPSTAN_HIP_NO_CALL(__ballot_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__any, "warp functions")
CAPSTAN_HIP_NO_CALL(__any_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__all, "warp functions")
CAPSTAN_HIP_NO_CALL(__all_sync, "warp functions")
CAPSTAN_HIP_NO_CALL(__activemask, "warp functions")
CAPSTAN_HIP_NO_CALL(__syncwarp, "warp functions")
CAPSTAN_HIP_NO_CALL(__lane_id, "warp functions")

template <class T, int dimensions = 1, int mode = 0>
struct CAPSTAN_HIP_LACKS("textures") texture {};
CAPSTAN_HIP_NO_CALL(tex1D, "textures")
CAPSTAN_HIP_NO_CALL(tex1Dfetch, "textures")
CAPSTAN_HIP_NO_CALL(tex2D, "textures")
CAPSTAN_HIP_NO_CALL(tex3D, "textures")
CAPSTAN_HIP_NO_CALL(surf2Dread, "surfaces")
CAPSTAN_HIP_NO_CALL(surf2Dwrite, "surfaces")

CAPSTAN_HIP_NO_CALL(clock64, "the device's clock")
CAPSTAN_HIP_NO_CALL(wall_clock64, "the device's clock")

#undef CAPSTAN_HIP_NO_CALL
#undef CAPSTAN_HIP_LACKS
