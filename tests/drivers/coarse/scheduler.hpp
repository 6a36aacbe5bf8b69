#pragma once

#include "drivers/coarse/queue.hpp"
#include "drivers/common/simulator.hpp"
#include "drivers/common/workers.hpp"

#include <functional>
#include <map>
#include <memory>
#include <set>

namespace capstan::sim::coarse {

/// Moves events through their states. A command runs once it is flushed, is first in its queue, and its
/// wait list has finished. No thread is tied to a blocked queue, and each step costs the same however much
/// is pending. Every method expects the driver's mutex held.
class Scheduler {
 public:
  explicit Scheduler(Simulator& simulator);

  /// Takes on a new command, with its queue and wait list set, or a new user event.
  void add(const std::shared_ptr<Event>& event);
  void flush(Queue& queue);
  /// Gives an unfinished user event, or the first command of a queue, its final status.
  void finish(const std::shared_ptr<Event>& event, cl_int status);
  void fail_all();
  bool is_idle() const { return unfinished_.empty(); }

  /// Reads a command's source as soon as no user event holds the command back.
  void read_early(const std::shared_ptr<Event>& command, std::shared_ptr<HostSource> source);

  /// Blocks until the event has finished. Flushes nothing, unless to end a reported deadlock.
  void wait(const std::shared_ptr<Event>& event);

  void add_callback(const std::shared_ptr<Event>& event, Event::Callback callback);
  /// Runs client code later, on the one callback thread, without the mutex.
  void call_client(std::function<void()> function);

 private:
  void set_status(const std::shared_ptr<Event>& event, cl_int status);
  void run_due_callbacks(const std::shared_ptr<Event>& event);
  void read_free_sources();
  void start_if_ready(const std::shared_ptr<Event>& command);
  void run(const std::shared_ptr<Event>& command);
  cl_int perform(const std::shared_ptr<Event>& command);
  void report_missing_flush(std::shared_ptr<Event> event);

  Simulator& simulator_;
  std::set<std::shared_ptr<Event>> unfinished_;
  std::map<std::shared_ptr<Event>, std::shared_ptr<HostSource>> unread_;
  Workers transfers_;
  Workers kernels_;
  Workers callbacks_;
};

}  // namespace capstan::sim::coarse
