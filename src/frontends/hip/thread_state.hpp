#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <vector>

namespace capstan::hip {

class Device;

/// What stands between `<<<` and `>>>`. It is read just after it is written, and the alignment keeps a load
/// from spanning two stores, which stalls the processor.
struct CallConfiguration {
  alignas(16) dim3 grid;
  alignas(16) dim3 block;
  std::size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
};

/// What HIP keeps for each thread.
struct ThreadState {
  Device* device = nullptr;  ///< Null stands for the first.
  /// A stack, since the arguments of a launch may launch too.
  std::vector<CallConfiguration> configurations;
  std::vector<hipStream_t> streams;  ///< What `hipStreamPerThread` names, by device.
};

/// The calling thread's state. Unlike a `thread_local` object, it outlives all static and thread-local ones.
ThreadState& this_thread();

}  // namespace capstan::hip
