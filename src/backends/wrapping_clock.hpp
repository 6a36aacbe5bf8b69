#pragma once

#include <capstan/event.hpp>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

namespace capstan::backend {

/// Turns the timestamps of a device counter that wraps into times that do not. Thread-safe.
///
/// The host's clock counts the wraps. Each command comes with a host time before which it cannot have ended,
/// and its end is placed in the period that agrees best with that time and with the command before. This is
/// right if each command is shorter than a period, and ends within half a period of its bound.
class WrappingClock {
 public:
  using HostTime = std::chrono::steady_clock::time_point;

  WrappingClock(double tick_nanoseconds, unsigned valid_bits) noexcept;

  /// How often to renew the bound of a command that is still pending.
  [[nodiscard]] std::chrono::nanoseconds refresh_interval() const noexcept;

  EventTimes unwrap(std::uint64_t start, std::uint64_t end, HostTime not_before);

 private:
  struct Anchor {
    std::uint64_t ticks;
    HostTime time;
  };

  [[nodiscard]] std::uint64_t to_ticks(std::chrono::nanoseconds duration) const noexcept;

  const double tick_nanoseconds_;
  const std::uint64_t mask_;
  std::mutex mutex_;
  std::optional<Anchor> anchor_;
  std::uint64_t origin_ = 0;  ///< The ticks that stand for time 0.
};

}  // namespace capstan::backend
