#include "core/copy.hpp"

#include "core/device.hpp"
#include "core/pool/slab.hpp"

#include <array>

namespace capstan::core {

bool Copy::is_direct_on(const Device& device) const {
  const auto is_at_hand = [&](const BlockPtr& block) {
    return block == nullptr || device.can_copy(*block->device, block->kind);
  };
  return is_at_hand(to) && is_at_hand(from);
}

Label Copy::label() const noexcept {
  static constexpr std::array<std::array<std::string_view, 3>, 3> names{{
      {"copy device to device", "copy device to host", "copy device to shared"},
      {"copy host to device", "copy host to host", "copy host to shared"},
      {"copy shared to device", "copy shared to host", "copy shared to shared"},
  }};
  const auto index = [](const BlockPtr& block) {
    return static_cast<std::size_t>(block != nullptr ? block->kind : MemoryKind::host);
  };
  return {ActivityKind::copy, names[index(from)][index(to)], region.width * region.rows * region.slices};
}

void Copy::submit(Queue& queue, const Ties& ties, std::string_view reason) const {
  Label named = label();
  if (!reason.empty()) named = {ActivityKind::staging, named.name, named.bytes, reason};
  for (const Block* block : {to.get(), from.get()}) {
    if (block != nullptr) block->slab->lend_to(*queue.device());
  }
  const bool is_row = region.rows == 1 && region.slices == 1;
  const auto has_gaps = [&](Pitch pitch) {
    return (region.rows > 1 && pitch.row != region.width) ||
           (region.slices > 1 && pitch.slice != region.width * region.rows);
  };
  backend::RegionCopy box = region;
  box.skips_ordinary_memory = (to == nullptr && has_gaps(region.destination_pitch)) ||
                              (from == nullptr && has_gaps(region.source_pitch));
  const PlainCommand command{[is_row, box](backend::Queue& driver, const backend::Sync& sync, const Point&) {
                               is_row ? driver.copy(box.destination, box.source, box.width, sync)
                                      : driver.copy_region(box, sync);
                             },
                             named, /*single=*/is_row};
  queue.submit_reaching(command, {to.get(), from.get()}, ties);
}

}  // namespace capstan::core
