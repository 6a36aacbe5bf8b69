#pragma once

#include "core/heap.hpp"

#include <capstan/allocation.hpp>

#include <atomic>
#include <cstddef>
#include <memory>

namespace capstan::core {

class Device;
class Slab;

/// One host-visible allocation of a coarse-grain context. Only `Coherence` looks inside.
struct Region;
using RegionPtr = std::shared_ptr<Region>;

/// One allocation. A block is never reused, so whoever remembers one can tell in a load whether it is still
/// live.
struct Block {
  std::byte* base;
  std::size_t size;  ///< The bytes asked for.
  Extent extent;
  Slab* slab;  ///< Valid until the work that may use the block is complete.
  MemoryKind kind;
  Device* device;    ///< Valid while the block is live.
  RegionPtr region;  ///< Null unless Capstan keeps the block coherent.
  std::atomic<bool> is_live{true};

  [[nodiscard]] bool contains(const void* pointer) const noexcept { return offset_of(pointer) < size; }
  [[nodiscard]] std::size_t offset_of(const void* pointer) const noexcept {
    return address_of(pointer) - address_of(base);
  }
};
using BlockPtr = std::shared_ptr<Block>;

}  // namespace capstan::core
