#pragma once

#include "backends/seam.hpp"

#include <utility>

namespace capstan::backend {

/// Copies a region with as few calls of `copy(part, sync)` as it takes for `fits(part)` to hold: one, or one
/// for each plane, or else one for each row, which must always fit.
template <class Fits, class Copy>
void copy_in_parts(RegionCopy region, const Sync& sync, const Fits& fits, const Copy& copy) {
  if (fits(region)) return copy(region, sync);
  // A plane may as well go through the slices, and there are fewer of those if there are fewer rows.
  if (region.rows < region.slices) {
    std::swap(region.rows, region.slices);
    std::swap(region.destination_pitch.row, region.destination_pitch.slice);
    std::swap(region.source_pitch.row, region.source_pitch.slice);
  }
  RegionCopy part = region;
  part.slices = 1;
  if (!fits(part)) part.rows = 1;
  const std::size_t count = region.rows / part.rows * region.slices;
  for (std::size_t index = 0; index < count; ++index) {
    const auto offset = [&, row = index * part.rows](Pitch pitch) {
      return row / region.rows * pitch.slice + row % region.rows * pitch.row;
    };
    part.destination = region.destination + offset(region.destination_pitch);
    part.source = region.source + offset(region.source_pitch);
    copy(part, sync.part(index == 0, index + 1 == count));
  }
}

}  // namespace capstan::backend
