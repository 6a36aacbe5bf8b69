#pragma once

#include "core/block.hpp"
#include "core/lock.hpp"

#include <map>
#include <memory>

namespace capstan::core {

class Pool;

/// Every live block and every slab of the process, by address. Lookups take O(log n).
class AddressMap {
 public:
  /// A live block, which keeps its pool alive.
  struct Entry {
    BlockPtr block;
    std::shared_ptr<Pool> pool;
  };

  /// Never destroyed.
  static AddressMap& get();

  void add(Entry entry);

  /// Removes the block that starts at `pointer`, and returns it. Throws `Errc::invalid_pointer` if there is
  /// none, or if `pool` is given and is not its pool.
  Entry remove(const void* pointer, const Pool* pool);

  /// The block that contains `pointer`, or an empty entry.
  [[nodiscard]] Entry find(const void* pointer) const;

  void add_slab(Address start, std::size_t size);
  void remove_slab(Address start);

  /// Whether any of the bytes lies in a slab, and so cannot be ordinary host memory.
  [[nodiscard]] bool touches_slab(const void* pointer, std::size_t bytes) const;

 private:
  using Blocks = std::map<Address, Entry>;
  [[nodiscard]] Blocks::const_iterator containing(const void* pointer) const;

  mutable SharedMutex mutex_;
  Blocks blocks_;
  std::map<Address, std::size_t> slabs_;
};

}  // namespace capstan::core
