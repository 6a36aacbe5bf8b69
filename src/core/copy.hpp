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

  [[nodiscard]] Label label() const noexcept;

  /// Submits a copy that is direct on the queue's device. With a `reason`, it is staging for another.
  void submit(Queue& queue, const Ties& ties, std::string_view reason = {}) const;
};

}  // namespace capstan::core
