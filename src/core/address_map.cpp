#include "core/address_map.hpp"

#include "core/fail.hpp"

namespace capstan::core {

AddressMap& AddressMap::get() {
  static auto* const map = new AddressMap;
  return *map;
}

void AddressMap::add(Entry entry) {
  const Address start = address_of(entry.block->base);
  const WriteLock lock{mutex_};
  blocks_.emplace(start, std::move(entry));
}

AddressMap::Entry AddressMap::remove(const void* pointer, const Pool* pool) {
  const WriteLock lock{mutex_};
  const auto found = containing(pointer);
  if (found == blocks_.end()) {
    fail(Errc::invalid_pointer,
         "{} is not a live allocation: it was freed already, or Capstan did not allocate it", pointer);
  }
  Block& block = *found->second.block;
  if (block.base != pointer) {
    fail(Errc::invalid_pointer, "{} is {} bytes into an allocation; free its start, {}", pointer,
         block.offset_of(pointer), fmt::ptr(block.base));
  }
  if (pool != nullptr && pool != found->second.pool.get()) {
    fail(Errc::invalid_pointer, "{} belongs to another pool; query_pointer names it", pointer);
  }
  block.is_live.store(false, std::memory_order_release);
  return std::move(blocks_.extract(found).mapped());
}

AddressMap::Entry AddressMap::find(const void* pointer) const {
  const ReadLock lock{mutex_};
  const auto found = containing(pointer);
  return found != blocks_.end() ? found->second : Entry{};
}

void AddressMap::add_slab(Address start, std::size_t size) {
  const WriteLock lock{mutex_};
  slabs_[start] = size;
}

void AddressMap::remove_slab(Address start) {
  const WriteLock lock{mutex_};
  slabs_.erase(start);
}

bool AddressMap::touches_slab(const void* pointer, std::size_t bytes) const {
  const ReadLock lock{mutex_};
  auto slab = slabs_.lower_bound(address_of(pointer) + bytes);
  if (slab == slabs_.begin()) return false;
  --slab;
  return slab->first + slab->second > address_of(pointer);
}

AddressMap::Blocks::const_iterator AddressMap::containing(const void* pointer) const {
  auto found = blocks_.upper_bound(address_of(pointer));
  if (found == blocks_.begin()) return blocks_.end();
  return (--found)->second.block->contains(pointer) ? found : blocks_.end();
}

}  // namespace capstan::core
