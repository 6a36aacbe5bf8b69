#pragma once

#include "drivers/level_zero/event.hpp"

#include <deque>
#include <functional>

namespace capstan::sim::level_zero {

struct Task;
using Events = std::vector<std::shared_ptr<Event>>;
using Signals = std::vector<std::shared_ptr<Signal>>;

/// What an append records. A regular list submits it each time that the list is executed.
struct Command {
  const char* name = "a command";
  /// Runs with the driver's mutex held. If it throws Refusal or Violation, the context is lost.
  std::function<void(Task&)> work;
  bool is_launch = false;
  bool reaches_indirectly = false;
  bool after_earlier = false;  ///< It starts only when all earlier commands of its stream have finished.
  bool before_later = false;   ///< No later command of its stream starts until it has finished.
  bool has_duration = true;

  Events waits;
  Events queries;
  std::shared_ptr<Event> signals;
  std::shared_ptr<Event> resets;
  std::shared_ptr<Signal> fence;
  std::vector<std::shared_ptr<Resource>> resources;  ///< All that must outlast it.
};

/// One submission of a command. From its making until release() it counts as a user of all that it names.
struct Task {
  Task(Command recorded, std::shared_ptr<Stream> owner, std::uint64_t number);
  void release();

  Command command;
  std::shared_ptr<Stream> stream;
  std::uint64_t sequence;  ///< Its place among all submissions to the driver.
  bool finished = false;

  // The states that its events had when it was submitted.
  Signals waits;
  Signals queries;
  std::shared_ptr<Signal> signal;
  std::size_t waits_passed = 0;

  History history;
  std::vector<Write> writes;  ///< Filled by the command's work.
};

/// The commands of an immediate list or a queue. They start in order: each passes its waits before the next
/// can. Those that have started take effect one at a time, in any order.
struct Stream {
  std::shared_ptr<Context> context;

  std::deque<std::shared_ptr<Task>> tasks;  ///< From the oldest unfinished one on.
  std::size_t started = 0;                  ///< How many of `tasks` have.
  std::size_t in_flight = 0;                ///< Started and not finished.
  bool barred = false;                      ///< By a command in flight that is `before_later`.
  bool awaits_event = false;

  std::vector<std::shared_ptr<Task>> ready;  ///< Started, and late enough.
  bool scheduled = false;                    ///< It is among the scheduler's candidates, or running.

  History before_next;  ///< What the next command to start comes after.
  History finished;     ///< That of all its finished commands.
};

}  // namespace capstan::sim::level_zero
