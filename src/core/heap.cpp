#include "core/heap.hpp"

#include <capstan/allocation.hpp>

#include <algorithm>
#include <iterator>

namespace capstan::core {

void Heap::add_slab(Address start, std::size_t size) {
  const Address first = align_up(start, default_alignment);
  const Address end = (start + size) / default_alignment * default_alignment;
  used_by_slab_[start] = 0;
  if (first < end) insert({start, first, end - first});
}

void Heap::remove_slab(Address start) {
  used_by_slab_.erase(start);
  const auto whole = by_address_.lower_bound(start);
  if (whole != by_address_.end() && whole->second.slab == start) erase(whole);
}

std::optional<Extent> Heap::take(std::size_t size, std::size_t alignment) {
  size = align_up(size, default_alignment);
  alignment = std::max(alignment, default_alignment);
  auto fit = by_size_.lower_bound({size, 0});
  if (fit != by_size_.end() && align_up(fit->second, alignment) + size > fit->second + fit->first) {
    fit = by_size_.lower_bound({size + alignment - default_alignment, 0});  // Fits wherever it starts.
  }
  if (fit == by_size_.end()) return std::nullopt;

  const Extent whole = erase(by_address_.find(fit->second));
  const Extent taken{whole.slab, align_up(whole.start, alignment), size};
  insert({whole.slab, whole.start, taken.start - whole.start});
  insert({whole.slab, taken.start + size, whole.start + whole.size - taken.start - size});
  used_by_slab_[taken.slab] += size;
  return taken;
}

bool Heap::give(Extent extent) {
  const std::size_t still_used = used_by_slab_[extent.slab] -= extent.size;
  const auto adjoin = [](const Extent& low, const Extent& high) {
    return low.slab == high.slab && low.start + low.size == high.start;
  };
  if (const auto next = by_address_.upper_bound(extent.start);
      next != by_address_.end() && adjoin(extent, next->second)) {
    extent.size += erase(next).size;
  }
  if (const auto above = by_address_.upper_bound(extent.start);
      above != by_address_.begin() && adjoin(std::prev(above)->second, extent)) {
    const Extent below = erase(std::prev(above));
    extent = {below.slab, below.start, below.size + extent.size};
  }
  insert(extent);
  return still_used == 0;
}

std::vector<Address> Heap::unused_slabs() const {
  std::vector<Address> unused;
  for (const auto& [slab, used] : used_by_slab_) {
    if (used == 0) unused.push_back(slab);
  }
  return unused;
}

void Heap::insert(const Extent& extent) {
  if (extent.size == 0) return;
  by_address_.emplace(extent.start, extent);
  by_size_.emplace(extent.size, extent.start);
}

Extent Heap::erase(Free::iterator entry) {
  const Extent extent = entry->second;
  by_size_.erase({extent.size, extent.start});
  by_address_.erase(entry);
  return extent;
}

}  // namespace capstan::core
