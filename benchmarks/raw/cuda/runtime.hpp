#pragma once

#include <cstddef>

// The little of CUDA's runtime that the baseline needs. It is loaded at run time, so that a build made
// without the toolkit can be measured on a machine that has it.
namespace capstan::bench::raw::cuda {

using Status = int;  ///< `cudaError_t`, where 0 is success.
using Stream = struct OpaqueStream*;
using MemoryPool = struct OpaqueMemoryPool*;

/// `cudaMemPoolAttr`. The values of both are 64-bit counts of bytes.
enum class PoolAttribute : int { release_threshold = 4, reserved_now = 5 };

inline constexpr unsigned non_blocking_stream = 1;

/// The device that the baseline uses. What it times is the host's work.
inline constexpr int first_device = 0;

struct Runtime {
  const char* (*error_string)(Status);
  Status (*set_device)(int);
  Status (*get_default_pool)(MemoryPool*, int device);
  Status (*set_pool_attribute)(MemoryPool, PoolAttribute, void* value);
  Status (*get_pool_attribute)(MemoryPool, PoolAttribute, void* value);
  Status (*create_stream)(Stream*, unsigned flags);
  Status (*destroy_stream)(Stream);
  Status (*synchronize)(Stream);
  Status (*malloc_async)(void**, std::size_t, Stream);
  Status (*free_async)(void*, Stream);

  /// Throws, naming the call, unless it succeeded.
  void check(const char* call, Status status) const {
    if (status != 0) fail(call, status);
  }

  [[noreturn]] void fail(const char* call, Status status) const;
};

/// The first runtime that loads and can use `first_device`. It stays loaded. Throws `Unavailable`, with what
/// was wrong with each, if there is none.
Runtime load_runtime();

}  // namespace capstan::bench::raw::cuda
