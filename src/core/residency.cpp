#include "core/residency.hpp"

#include "core/device.hpp"

namespace capstan::core {

void Residency::add(void* base, const Device& owner, MemoryKind kind) {
  const Lock lock{mutex_};
  slabs_.push_back({base, &owner, kind});
  ++version_;
}

void Residency::remove(void* base) {
  const Lock lock{mutex_};
  std::erase_if(slabs_, [&](const Slab& slab) { return slab.base == base; });
  ++version_;
}

std::vector<void*> Residency::reachable_from(const Device& device) const {
  std::vector<void*> bases;
  const Lock lock{mutex_};
  for (const Slab& slab : slabs_) {
    if (device.can_reach(*slab.owner, slab.kind)) bases.push_back(slab.base);
  }
  return bases;
}

}  // namespace capstan::core
