#include "drivers/common/call_log.hpp"

#include <utility>

namespace capstan::sim {

std::optional<int> CallLog::record(std::string_view name, std::optional<int> exhausted) {
  auto entry = counts_.find(name);
  if (entry == counts_.end()) entry = counts_.emplace(name, 0).first;
  const std::uint64_t number = ++entry->second;
  ++total_;

  std::optional<int> code;
  if (exhausted) ++fallible_;
  if (fallible_ >= failures_.first && fallible_ - failures_.first < failures_.times) code = exhausted;
  for (const NamedFailure& failure : failures_.named) {
    if (failure.name == name && number >= failure.first && number - failure.first < failure.times) {
      code = failure.code;
    }
  }
  if (code) failures_.fired = true;
  return code;
}

bool CallLog::take_launch_failure() {
  if (failures_.launch) failures_.fired = true;
  return std::exchange(failures_.launch, false);
}

bool CallLog::take_loss() {
  if (failures_.loss_at != fallible_) return false;
  failures_.loss_at.reset();
  return failures_.fired = true;
}

std::uint64_t CallLog::count(std::string_view name) const {
  const auto entry = counts_.find(name);
  return entry == counts_.end() ? 0 : entry->second;
}

std::vector<std::string> CallLog::names() const {
  std::vector<std::string> names;
  names.reserve(counts_.size());
  for (const auto& [name, number] : counts_) names.push_back(name);
  return names;
}

void CallLog::fail(std::string_view name, std::uint64_t nth, int code, std::uint64_t times) {
  failures_.named.push_back({std::string(name), count(name) + nth, times, code});
}

void CallLog::fail_nth(std::uint64_t nth, std::uint64_t times) {
  failures_.first = fallible_ + nth;
  failures_.times = times;
}

}  // namespace capstan::sim
