#pragma once

#include "core/completion.hpp"
#include "core/fault.hpp"

#include <memory>
#include <optional>

namespace capstan::core {

/// One recording of an event: a completion, as the user sees it. The default is "not recorded".
struct Record {
  CompletionPtr completion;
  std::shared_ptr<Faults::Epoch> epoch;
  std::weak_ptr<Queue> imported_on;  ///< The queue that the user named for an imported event.
  bool is_timed = false;
  std::optional<CommandType> type{};
  void* native_queue = nullptr;  ///< Of an imported event, if the driver tells it. So is `native_device`.
  void* native_device = nullptr;
  CompletionPtr stamp{};        ///< What has the times, if `completion` does not. It is complete no later.
  CompletionPtr start_stamp{};  ///< What ended when a command on the host started.

  /// The user's handle of its queue, if there still is one.
  [[nodiscard]] std::shared_ptr<Queue> queue() const;

  /// The failure that this is behind. Complete once `completion` has been waited for.
  [[nodiscard]] std::optional<Error> failure() const;

  /// Waits on the user's behalf, and refuses a wait without a deadline that could never return.
  bool wait(Deadline deadline) const;

  /// Throws `failure()`, if there is one, which clears it from the queue.
  void report() const;

  /// `wait`, and `report` if it is complete.
  bool observe(Deadline deadline) const {
    const bool is_complete = wait(deadline);
    if (is_complete) report();
    return is_complete;
  }
};

}  // namespace capstan::core
