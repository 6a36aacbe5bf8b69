#pragma once

#include <capstan/activity.hpp>
#include <capstan/event.hpp>

#include <algorithm>
#include <chrono>
#include <optional>

namespace capstan::core {

/// What to add to a device's times to put them on the host's clock. Not thread-safe.
///
/// No command starts before it is submitted, so each gives a lower bound, and one that starts at once gives a
/// tight one. The offset is the largest bound so far, which fades at the rate by which two clocks may drift.
class ClockOffset {
 public:
  /// Takes in a command that was submitted at `submitted`, and was over by `seen`.
  void observe(const EventTimes& times, Activity::Time submitted, Activity::Time seen) noexcept {
    constexpr int drift = 20'000;  // One part in this many.
    const std::chrono::nanoseconds bound = submitted.time_since_epoch() - times.start;
    const std::chrono::nanoseconds faded = offset_ ? *offset_ - (seen - last_seen_) / drift : bound;
    offset_ = std::min(std::max(faded, bound), seen.time_since_epoch() - times.end);
    last_seen_ = seen;
  }

  [[nodiscard]] bool is_known() const noexcept { return offset_.has_value(); }

  /// Once it is known.
  [[nodiscard]] Activity::Time to_host(std::chrono::nanoseconds time) const noexcept {
    return Activity::Time{time + offset_.value_or(std::chrono::nanoseconds{})};
  }

 private:
  std::optional<std::chrono::nanoseconds> offset_;
  Activity::Time last_seen_{};
};

}  // namespace capstan::core
