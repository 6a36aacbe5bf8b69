#pragma once

#include "backends/seam.hpp"
#include "core/heap.hpp"
#include "core/lock.hpp"

#include <memory>
#include <vector>

namespace capstan::core {

class Device;

/// One driver allocation, known to the address map and to its context's launches for as long as it exists.
/// It is made and destroyed with no lock held.
class Slab {
 public:
  Slab(Device& device, std::size_t size, MemoryKind kind);
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  /// The driver gets the memory back at once, or in the first sweep after the launches that named it.
  ~Slab();

  [[nodiscard]] std::byte* base() const noexcept { return static_cast<std::byte*>(memory_->base()); }
  [[nodiscard]] Address start() const noexcept { return address_of(base()); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Readies it for the commands of `user`, a device of its context that can reach or copy it.
  void lend_to(const Device& user);

 private:
  Device& device_;
  std::size_t size_;
  MemoryKind kind_;
  std::shared_ptr<backend::Memory> memory_;
  Mutex mutex_;
  std::vector<const Device*> borrowers_;
};

}  // namespace capstan::core
