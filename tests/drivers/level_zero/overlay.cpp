#include "drivers/level_zero/overlay.hpp"

#include <algorithm>
#include <cstring>

namespace capstan::sim::level_zero {
namespace {

void* ordinary_memory(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void Overlay::write(AddressRange range, const std::byte* bytes) {
  const auto first = split_at(range.begin);
  pieces_.erase(first, split_at(range.end()));
  pieces_.try_emplace(range.begin, bytes, bytes + range.size);
}

void Overlay::read(AddressRange range, std::byte* bytes) {
  std::memcpy(bytes, ordinary_memory(range.begin), range.size);
  auto piece = pieces_.upper_bound(range.begin);
  if (piece != pieces_.begin()) --piece;
  for (; piece != pieces_.end() && piece->first < range.end(); ++piece) {
    const auto& [start, held] = *piece;
    const std::uintptr_t from = std::max(start, range.begin);
    const std::uintptr_t to = std::min(start + held.size(), range.end());
    if (from < to) std::memcpy(bytes + (from - range.begin), &held[from - start], to - from);
  }
}

void Overlay::show_host(AddressRange range) {
  split_at(range.end());
  for (auto piece = split_at(range.begin); piece != pieces_.end() && piece->first < range.end();) {
    std::memcpy(ordinary_memory(piece->first), piece->second.data(), piece->second.size());
    piece = pieces_.erase(piece);
  }
}

Overlay::Pieces::iterator Overlay::split_at(std::uintptr_t address) {
  const auto next = pieces_.lower_bound(address);
  if (next == pieces_.begin()) return next;
  auto& [start, held] = *std::prev(next);
  const std::size_t kept = address - start;
  if (held.size() <= kept) return next;
  const auto tail = pieces_.try_emplace(next, address, held.data() + kept, held.data() + held.size());
  held.resize(kept);
  return tail;
}

}  // namespace capstan::sim::level_zero
