#pragma once

#include "harness/case.hpp"

#include <capstan/device.hpp>

#include <cstddef>
#include <cstdint>

namespace capstan::bench::pool {

/// Each step frees the blocks whose time has come, then allocates one. Sizes are log-uniform, and lifetimes
/// are exponential and independent of size, so short-lived and long-lived blocks of every size mingle.
struct Trace {
  std::size_t least_bytes = 0;
  std::size_t most_bytes = 0;
  std::size_t steps = 0;
  std::size_t live_blocks = 0;  ///< On average. It is also the mean lifetime, in steps.
  std::uint32_t seeds = 0;      ///< It is played with each seed from 1 to this.
};

/// With few enough live blocks that on average they fill at most a quarter of the device's memory. The rest
/// is for peaks and waste: a pool that ran out would trim itself, and so look better than it is.
Trace fit_to(const Device& device, Trace trace);

/// Plays the trace in queue order on a new pool for each seed, and returns the peaks, reserved and used, of
/// the seed with the worst ratio. On a held queue no free is ever complete.
Footprint worst_footprint(const Device& device, const Trace& trace, bool hold_queue);

}  // namespace capstan::bench::pool
