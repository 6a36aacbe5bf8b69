#pragma once

#include "device.hpp"

#include <capstan/queue.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace capstan::hip {

/// Lets a stream's kernels take pinned and registered memory that their device cannot reach.
///
/// The kernel works on a copy of the whole allocation, and a callback then writes back only the bytes that
/// have changed. So the host and copies may use the rest meanwhile, and the caller waits for nothing.
/// Launches that mirror the same allocation run in the order of their submission, whatever their streams.
class Mirror {
 public:
  /// Calls `launch` once each of the pointer arguments that needs a copy points into one.
  void launch(const Device& device, const Queue& queue, std::span<void*> pointers,
              const std::function<void()>& launch);

 private:
  std::shared_ptr<std::vector<std::byte>> scratch(std::size_t bytes);

  std::weak_ptr<std::vector<std::byte>> scratch_;
};

}  // namespace capstan::hip
