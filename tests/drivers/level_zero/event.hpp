#pragma once

#include "drivers/level_zero/context.hpp"
#include "drivers/level_zero/timer.hpp"

#include <set>

namespace capstan::sim::level_zero {

struct Stream;

/// The state of an event or a fence. A counter-based event gets a new one for each command that signals it.
struct Signal {
  bool signalled = false;
  bool host_scope = false;
  History history;  ///< What its waiters come after.
  Clock::time_point start;
  Clock::time_point end;
  std::vector<std::weak_ptr<Stream>> blocked;

  // The unfinished commands that use it; the sets hold sequence numbers.
  std::set<std::uint64_t> waiters;
  std::set<std::uint64_t> queries;
  std::size_t signallers = 0;
  std::size_t resetters = 0;

  /// Resets even if a command before `sequence` still needs it, and then says which rule that breaks.
  std::optional<std::string> reset(std::uint64_t sequence);

  ze_kernel_timestamp_result_t timestamps() const;
};

struct EventPool : Object {
  using Handle = ze_event_pool_handle_t;
  static constexpr const char* kind = "event pool";

  std::shared_ptr<Context> context;
  Devices devices;  ///< Empty for all.
  std::uint32_t capacity = 0;
  std::set<std::uint32_t> taken;
  bool host_visible = false;
  bool has_timestamps = false;
  std::uint32_t counter_lists = 0;  ///< The kinds of list that its events are for, if they are counter-based.
};

struct Event : Object {
  using Handle = ze_event_handle_t;
  static constexpr const char* kind = "event";

  std::shared_ptr<EventPool> pool;
  std::uint32_t index = 0;
  std::shared_ptr<Signal> signal = std::make_shared<Signal>();

  bool counter_based() const { return pool->counter_lists != 0; }

  // Each throws Violation.
  void check_not_counter_based() const;
  void check_has_timestamps() const;
};

/// Waits on the host. False if the time ran out; throws if the context is lost first.
bool await_signal(const Signal& signal, Context& context, std::uint64_t timeout);

}  // namespace capstan::sim::level_zero
