#pragma once

#include "backends/seam.hpp"
#include "core/block.hpp"
#include "core/queue.hpp"

namespace capstan::core {

/// A copy that has been validated. One of a single row has no pitches.
struct Copy {
  backend::RegionCopy region;
  BlockPtr to;  ///< Null for ordinary host memory, as is `from`.
  BlockPtr from;

  /// Whether the driver can do it on a queue of `device`.
  [[nodiscard]] bool is_direct_on(const Device& device) const;

  /// Submits a copy that is direct on the queue's device.
  void submit(Queue& queue, const Ties& ties) const;
};

}  // namespace capstan::core
