#pragma once

#include "backends/seam.hpp"
#include "core/fault.hpp"
#include "core/lock.hpp"

#include <atomic>
#include <deque>

namespace capstan::core {

/// The events of other queues that the driver has been told to wait for. Drivers disagree on what becomes of
/// the work behind one that fails, so the core looks at each itself, and fails the waiting position.
class Dependencies {
 public:
  explicit Dependencies(Faults& faults) noexcept : faults_{faults} {}

  /// Positions must not decrease from call to call.
  void add(Position position, backend::EventPtr event);

  /// Called when `position` is complete, before anyone is told so.
  void check(Position position);

 private:
  struct Entry {
    Position position;
    backend::EventPtr event;
  };

  bool check_first();

  Faults& faults_;
  Mutex mutex_{Rank::lane};
  std::deque<Entry> entries_;
  std::atomic<bool> is_empty_{true};
};

}  // namespace capstan::core
