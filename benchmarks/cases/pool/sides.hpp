#pragma once

#include "harness/side.hpp"

#include <capstan/device.hpp>

#include <cstddef>

// Operations on pools of device memory. Each side makes a new context on the device.
namespace capstan::bench::pool {

/// How a side allocates and frees.
enum class Order {
  immediate,   ///< Without a queue.
  idle_queue,  ///< In the order of a queue that has no work.
  held_queue,  ///< In the order of a queue whose work stays pending, so that no free is complete.
};

/// What a side allocates and frees in one operation.
struct Pattern {
  bool mixed_sizes = false;  ///< Cycles through sizes from 64 B to 16 KiB. Otherwise `allocation_bytes`.
  /// Blocks that stay allocated. They have been replaced at random before the run, so they leave holes.
  std::size_t live_blocks = 0;
  bool replaces = false;  ///< Frees a random live block and allocates another, and not a block of its own.
};

SidePtr allocate_and_free(const Device& device, Order order, const Pattern& pattern = {});

/// The same with the C library's allocator.
SidePtr malloc_and_free(const Pattern& pattern = {});

/// A `Temporary`, a launch that uses it, and its free.
SidePtr launch_with_temporary(const Device& device);

/// The same launch on memory that stays allocated.
SidePtr launch_without_temporary(const Device& device);

/// A launch and a finish, while this many pools hold memory and have a free pending on another queue.
SidePtr finish_among_pools(const Device& device, std::size_t pools);

}  // namespace capstan::bench::pool
