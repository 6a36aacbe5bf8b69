#pragma once

#include "backends/seam.hpp"

namespace capstan::backend {

/// Copies a region with one `Queue::copy` for each row.
inline void copy_by_rows(Queue& queue, const RegionCopy& region, const Sync& sync) {
  const std::size_t count = region.rows * region.slices;
  for (std::size_t index = 0; index < count; ++index) {
    const auto offset = [&](Pitch pitch) {
      return index / region.rows * pitch.slice + index % region.rows * pitch.row;
    };
    queue.copy(region.destination + offset(region.destination_pitch),
               region.source + offset(region.source_pitch), region.width,
               sync.part(index == 0, index + 1 == count));
  }
}

}  // namespace capstan::backend
