#include "core/pending_writes.hpp"

#include <algorithm>
#include <functional>

namespace capstan::core {

void PendingWrites::add(Bytes bytes, const Timeline& timeline) {
  constexpr std::size_t most_writes = 32;  // And one for each queue. For a program that never waits.
  const Lock lock{mutex_};
  std::erase_if(writes_, std::mem_fn(&Write::is_over));
  const bool is_full = writes_.size() >= most_writes;
  const auto joined = std::find_if(writes_.rbegin(), writes_.rend(), [&](const Write& write) {
    const bool touches = write.bytes.begin <= bytes.end && bytes.begin <= write.bytes.end;
    return write.timeline == &timeline && (touches || is_full);
  });
  if (joined == writes_.rend()) return writes_.push_back({bytes, &timeline, timeline.submitted()});
  joined->bytes = {std::min(joined->bytes.begin, bytes.begin), std::max(joined->bytes.end, bytes.end)};
  joined->until = timeline.submitted();
}

void PendingWrites::forget(const Timeline& timeline) noexcept {
  const Lock lock{mutex_};
  std::erase_if(writes_, [&](const Write& write) { return write.timeline == &timeline; });
}

bool PendingWrites::overlap(Bytes bytes) const {
  const Lock lock{mutex_};
  return std::ranges::any_of(writes_, [&](const Write& write) {
    return write.bytes.begin < bytes.end && bytes.begin < write.bytes.end && !write.is_over();
  });
}

}  // namespace capstan::core
