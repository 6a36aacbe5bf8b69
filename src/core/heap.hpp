#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace capstan::core {

using Address = std::uintptr_t;

inline Address address_of(const void* pointer) noexcept { return reinterpret_cast<Address>(pointer); }

/// `value` rounded up to a multiple of `alignment`, a power of two.
constexpr std::size_t align_up(std::size_t value, std::size_t alignment) noexcept {
  return (value + alignment - 1) & ~(alignment - 1);
}

/// Part of a slab.
struct Extent {
  Address slab;  ///< The slab's start.
  Address start;
  std::size_t size;
};

/// Best-fit bookkeeping for the free parts of slabs, in O(log n). It never touches the memory. Blocks start
/// and end at multiples of `default_alignment`, and merge only within their slab. Not thread-safe.
class Heap {
 public:
  void add_slab(Address start, std::size_t size);

  /// Forgets a slab that `unused_slabs` listed.
  void remove_slab(Address start);

  /// A block of at least `size` bytes, if there is room. `alignment` is a power of two.
  std::optional<Extent> take(std::size_t size, std::size_t alignment);

  /// Takes back what `take` gave. True if that leaves its slab unused.
  bool give(Extent extent);

  [[nodiscard]] std::vector<Address> unused_slabs() const;

 private:
  using Free = std::map<Address, Extent>;

  void insert(const Extent& extent);
  Extent erase(Free::iterator entry);

  std::map<Address, std::size_t> used_by_slab_;
  Free by_address_;
  std::set<std::pair<std::size_t, Address>> by_size_;
};

}  // namespace capstan::core
