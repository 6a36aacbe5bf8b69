#pragma once

#include "drivers/common/simulator.hpp"
#include "drivers/level_zero/task.hpp"

#include <condition_variable>
#include <list>
#include <random>
#include <unordered_set>

namespace capstan::sim::level_zero {

/// Runs commands late, and in a seeded random order wherever no order is promised.
/// Every method expects the driver's mutex held.
class Scheduler {
 public:
  Scheduler(Simulator& simulator, std::uint64_t seed) : simulator_(simulator), random_(seed) {}

  void submit(const std::shared_ptr<Stream>& stream, Command command);
  void signal_from_host(Signal& signal);

  /// Blocks for up to `timeout` nanoseconds until `done`, and says whether it is. Unless the timeout is 0,
  /// all that was submitted so far stops being late.
  bool wait(std::uint64_t timeout, const std::function<bool()>& done);

  /// Waits for what was submitted to `stream` so far, and lets the host see its writes. False if the time ran
  /// out; throws if the context is lost.
  bool synchronize(Stream& stream, std::uint64_t timeout);

  /// Drops the unfinished commands of lost contexts, and wakes their waiters.
  void abandon_lost_work();

  bool is_idle() const { return unfinished_.empty(); }
  std::uint64_t last_sequence() const { return last_sequence_; }

 private:
  struct Waiter {
    const std::function<bool()>* done = nullptr;
    std::condition_variable wake;
  };

  /// Only a command that starts at its submission is late. Those that were held back are ready together, so
  /// their order depends on the seed and not on the clock.
  void start_commands(Stream& stream, Clock::duration lateness = {});
  bool pass_waits(Task& task);
  void make_ready(std::shared_ptr<Task> task);
  void raise(Signal& signal);
  void wake_waiters();
  void wake_worker();

  [[noreturn]] void work();
  std::shared_ptr<Task> pick();
  void run(Task& task);
  void finish(Task& task, Clock::time_point start);

  Simulator& simulator_;
  std::mt19937_64 random_;
  std::uint64_t last_sequence_ = 0;

  std::unordered_set<std::shared_ptr<Stream>> unfinished_;
  std::multimap<Clock::time_point, std::shared_ptr<Task>> late_;  ///< Started, by when they are due.
  std::vector<std::shared_ptr<Stream>> candidates_;               ///< Those with a ready command.
  std::vector<std::shared_ptr<Stream>> awaiting_engine_;
  std::size_t running_kernels_ = 0;
  Clock::time_point paused_until_;

  std::list<Waiter> waiters_;
  std::condition_variable work_changed_;
  std::size_t workers_ = 0;
  std::size_t idle_workers_ = 0;
  Clock::time_point next_look_ = Clock::time_point::max();  ///< When an idle worker will wake by itself.
};

}  // namespace capstan::sim::level_zero
