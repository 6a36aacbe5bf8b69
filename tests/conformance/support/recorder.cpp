#include "support/recorder.hpp"

namespace capstan::conformance {

std::vector<Activity> Recorder::recorded(const std::set<ActivityKind>& kinds,
                                         std::optional<std::uint64_t> on) {
  subscription_.flush();
  const std::lock_guard lock{records_mutex_};
  std::vector<Activity> found;
  for (const Activity& each : records_) {
    if (kinds.contains(each.kind) && (!on || each.queue == *on)) found.push_back(each);
  }
  return found;
}

void Recorder::keep(std::span<const Activity> batch) {
  const std::lock_guard lock{records_mutex_};
  for (Activity each : batch) {
    for (std::string_view* text : {&each.name, &each.reason, &each.device})
      *text = *texts_.emplace(*text).first;
    records_.push_back(each);
  }
}

}  // namespace capstan::conformance
