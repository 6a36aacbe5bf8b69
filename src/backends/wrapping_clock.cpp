#include "backends/wrapping_clock.hpp"

#include <algorithm>
#include <cmath>

namespace capstan::backend {

using std::chrono::nanoseconds;

WrappingClock::WrappingClock(double tick_nanoseconds, unsigned valid_bits) noexcept
    : tick_nanoseconds_{tick_nanoseconds},
      mask_{valid_bits == 0 || valid_bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << valid_bits) - 1} {}

nanoseconds WrappingClock::refresh_interval() const noexcept {
  constexpr double longest = 3600e9;
  return nanoseconds{std::llround(std::min(static_cast<double>(mask_) * tick_nanoseconds_ / 8, longest))};
}

// All tick arithmetic is modulo 2^64, and only differences are read as signed.
EventTimes WrappingClock::unwrap(std::uint64_t start, std::uint64_t end, HostTime not_before) {
  const std::lock_guard lock{mutex_};
  if (!anchor_) {
    anchor_ = {end & mask_, not_before};
    origin_ = anchor_->ticks - to_ticks(not_before.time_since_epoch());  // Keeps all times positive.
  }
  const std::uint64_t earliest = anchor_->ticks + to_ticks(not_before - anchor_->time) - mask_ / 2;
  anchor_ = {earliest + ((end - earliest) & mask_), not_before};

  const auto to_time = [&](std::uint64_t ticks) {
    const auto since_origin = static_cast<long double>(static_cast<std::int64_t>(ticks - origin_));
    return nanoseconds{std::llround(since_origin * tick_nanoseconds_)};
  };
  return {to_time(anchor_->ticks - ((end - start) & mask_)), to_time(anchor_->ticks)};
}

std::uint64_t WrappingClock::to_ticks(nanoseconds duration) const noexcept {
  return static_cast<std::uint64_t>(std::llround(static_cast<double>(duration.count()) / tick_nanoseconds_));
}

}  // namespace capstan::backend
