#pragma once

#include "harness/side.hpp"

namespace capstan::bench::raw::cuda {

/// `cudaMallocAsync` and `cudaFreeAsync` on an idle stream, from a default pool that keeps all its memory.
/// Throws `Unavailable` without a CUDA runtime.
SidePtr allocate_and_free();

}  // namespace capstan::bench::raw::cuda
