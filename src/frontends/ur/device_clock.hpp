#pragma once

#include <capstan/queue.hpp>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

namespace capstan::ur {

/// Nanoseconds on the host's steady clock.
std::uint64_t host_time() noexcept;

/// Tells the time on the clock of a device's events, which not every driver can be asked for. It never gives
/// a time ahead of the true one, so a command does not start before it was submitted. Thread-safe.
class DeviceClock {
 public:
  explicit DeviceClock(capstan::Device device);

  /// Makes sure that `at` will not wait for the device.
  void prepare();

  /// The device's time at a time of the host's. Only the first call waits for the device.
  [[nodiscard]] std::uint64_t at(std::uint64_t host);

 private:
  struct Estimate;

  capstan::Device device_;
  std::once_flag is_prepared_;
  std::optional<capstan::Queue> queue_;
  std::shared_ptr<Estimate> estimate_;  ///< Shared with the callback that renews it.
};

}  // namespace capstan::ur
