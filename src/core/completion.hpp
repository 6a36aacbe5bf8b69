#pragma once

#include "backends/seam.hpp"
#include "core/clock.hpp"
#include "core/timeline.hpp"

#include <atomic>
#include <memory>
#include <optional>

namespace capstan::core {

class Device;

/// A point on a timeline, with the means to wait for it. Thread-safe.
class Completion {
 public:
  /// `before` holds what the point waits for on other timelines. A user event has no `device`.
  Completion(std::shared_ptr<Device> device, Point point, std::shared_ptr<const Clock> before) noexcept
      : device_{std::move(device)}, point_{std::move(point)}, before_{std::move(before)} {}

  /// The user's driver event, on a timeline of its own. No one knows what it waits for, so only a lane waits
  /// for it, and its owner may reset it, so every wait asks the driver.
  static std::shared_ptr<Completion> import(std::shared_ptr<Device> device, backend::EventPtr event);
  [[nodiscard]] bool is_imported() const noexcept { return is_imported_; }

  /// Whether it ends without the host's help.
  [[nodiscard]] bool is_unaided() const noexcept { return !is_imported_ && is_released(); }

  /// The driver's event for a released point. One that needed none gets a complete one.
  [[nodiscard]] void* native();

  [[nodiscard]] const std::shared_ptr<Device>& device() const noexcept { return device_; }
  [[nodiscard]] const Point& point() const noexcept { return point_; }
  [[nodiscard]] const Clock* before() const noexcept { return before_.get(); }
  [[nodiscard]] bool is_released() const noexcept { return point_.timeline->is_released(point_.position); }

  /// Whether both are of one context. A user event is of all.
  [[nodiscard]] bool shares_context(const Device& other) const noexcept;

  /// Whether a `wait` has succeeded.
  [[nodiscard]] bool is_observed() const noexcept { return observed_.load(std::memory_order_acquire); }

  /// The driver's events, to be read only once the point is released. A point with no `end`, such as a
  /// callback's, is complete as soon as it is released.
  struct Events {
    backend::EventPtr start;
    backend::EventPtr end;
  };
  [[nodiscard]] Events& events() noexcept { return events_; }

  /// Whether the point was complete by the deadline. If so, the timelines know it. A command that the driver
  /// failed counts as complete.
  bool reach(Deadline deadline);

  /// `reach`, after which the host has the memory that no other command may reach.
  bool wait(Deadline deadline);

  /// After either, how the driver failed the command, if it did.
  [[nodiscard]] std::optional<Error> driver_failure() const;

  /// For a callback's point, before it is shared: the work that the callback follows.
  void set_prelude(const std::shared_ptr<Completion>& prelude) noexcept { prelude_ = prelude; }

  /// Hides the time that a thread takes to wake: waits for the prelude rather than for the point, and then
  /// gives the callback a moment to end. Failures are left for the wait that follows.
  void wait_awake();

 private:
  bool wait_for_driver(Deadline deadline);

  std::shared_ptr<Device> device_;  ///< Keeps the context alive for longer than `events_`.
  Point point_;
  std::shared_ptr<const Clock> before_;
  std::weak_ptr<Completion> prelude_;
  Events events_;
  backend::EventPtr stand_in_;
  bool is_imported_ = false;
  std::atomic<bool> observed_{false};
  std::atomic<bool> failed_{false};
  mutable Mutex mutex_{Rank::lane};
  std::optional<Error> failure_;
};
using CompletionPtr = std::shared_ptr<Completion>;

}  // namespace capstan::core
