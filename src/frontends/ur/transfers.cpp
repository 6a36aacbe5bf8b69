#include "transfers.hpp"

#include <capstan/temporary.hpp>

#include <functional>
#include <numeric>

namespace capstan::ur {

void submit_copy(Submission& submission, void* destination, Pitch destination_pitch, const void* source,
                 Pitch source_pitch, Range extent) {
  if (destination == source && destination_pitch.row == source_pitch.row &&
      destination_pitch.slice == source_pitch.slice) {
    return submission.mark();
  }
  submission.run([&](const capstan::Queue& lane, const Ordering& ordering) {
    extent.dimensions() == 1
        ? lane.copy_bytes(destination, source, extent[0], ordering)
        : lane.copy_region(destination, destination_pitch, source, source_pitch, extent, ordering);
  });
}

void submit_fill(Submission& submission, void* destination, Pitch pitch, std::span<const std::byte> pattern,
                 Range extent) {
  submission.run([&](const capstan::Queue& lane, const Ordering& ordering) {
    try {
      return extent.dimensions() == 1 ? lane.fill_bytes(destination, pattern, extent[0], ordering)
                                      : lane.fill_region(destination, pitch, pattern, extent, ordering);
    } catch (const Error& error) {
      if (error.code() != Errc::invalid_pointer) throw;
    }
    const Temporary<std::byte> packed{
        std::accumulate(extent.begin(), extent.end(), std::size_t{1}, std::multiplies{}), lane};
    lane.fill_bytes(packed.data(), pattern, packed.size());
    lane.copy_region(destination, pitch, packed.data(), {}, extent, ordering);
  });
}

}  // namespace capstan::ur
