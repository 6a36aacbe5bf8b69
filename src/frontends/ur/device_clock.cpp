#include "device_clock.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace capstan::ur {
namespace {

constexpr int first_samples = 4;
constexpr std::int64_t renewal_period = std::chrono::nanoseconds{std::chrono::seconds{1}}.count();

/// The clocks are taken to part by at most one nanosecond in this many.
constexpr std::int64_t drift = 10'000;

}  // namespace

/// A marker has ended by the time that the host hears of it, so each sample bounds the device's clock from
/// below. The best one is kept, and loses by the drift as it ages.
struct DeviceClock::Estimate {
  std::mutex mutex;
  std::int64_t host = 0;
  std::int64_t device = 0;
  std::int64_t asked_at = 0;  ///< When the latest sample was asked for.

  [[nodiscard]] std::int64_t at(std::int64_t time) const noexcept {
    return device + (time - host) - std::abs(time - host) / drift;
  }

  /// For a marker that is complete.
  void add(const capstan::Event& marker) {
    const auto now = static_cast<std::int64_t>(host_time());
    const std::int64_t ended = marker.times()->end.count();
    const std::lock_guard lock{mutex};
    asked_at = std::max(asked_at, now);
    if (host != 0 && ended <= at(now)) return;
    host = now;
    device = ended;
  }
};

std::uint64_t host_time() noexcept {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count());
}

DeviceClock::DeviceClock(capstan::Device device)
    : device_{std::move(device)}, estimate_{std::make_shared<Estimate>()} {}

void DeviceClock::prepare() {
  std::call_once(is_prepared_, [this] {
    queue_.emplace(device_, QueueOptions{.profiling = true});
    for (int sample = 0; sample < first_samples; ++sample) {
      const capstan::Event marker = queue_->record();
      marker.wait();
      estimate_->add(marker);
    }
  });
}

std::uint64_t DeviceClock::at(std::uint64_t host) {
  prepare();
  const auto time = static_cast<std::int64_t>(host);
  std::unique_lock lock{estimate_->mutex};
  const std::int64_t answer = estimate_->at(time);
  if (time - estimate_->asked_at > renewal_period) {
    estimate_->asked_at = time;
    lock.unlock();
    // A busy device may take long over a marker, so no one waits for this one.
    const capstan::Event marker = queue_->record();
    marker.on_complete([marker, estimate = estimate_](const std::optional<Error>& failure) {
      if (!failure) estimate->add(marker);
    });
  }
  return static_cast<std::uint64_t>(std::max<std::int64_t>(answer, 1));
}

}  // namespace capstan::ur
