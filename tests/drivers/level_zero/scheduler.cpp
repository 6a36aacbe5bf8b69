// Which commands may start, and the host's waits. engines.cpp runs the commands.

#include "drivers/level_zero/scheduler.hpp"

#include "drivers/level_zero/driver.hpp"

namespace capstan::sim::level_zero {
namespace {

constexpr std::chrono::microseconds least_lateness{1000};
constexpr std::uint64_t lateness_spread_us = 2000;

/// A timeout from here on would overflow the clock, and never ends in practice.
constexpr std::uint64_t endless_timeout = std::uint64_t{1} << 62;

}  // namespace

void Scheduler::submit(const std::shared_ptr<Stream>& stream, Command command) {
  const auto task = std::make_shared<Task>(std::move(command), stream, ++last_sequence_);
  stream->tasks.push_back(task);
  unfinished_.insert(stream);
  start_commands(*stream, least_lateness + std::chrono::microseconds(random_() % lateness_spread_us));
  wake_worker();
}

void Scheduler::signal_from_host(Signal& signal) {
  raise(signal);
  wake_waiters();
  wake_worker();
}

bool Scheduler::wait(std::uint64_t timeout, const std::function<bool()>& done) {
  if (timeout == 0 || done()) return done();
  for (auto& [due, task] : std::exchange(late_, {})) make_ready(std::move(task));
  wake_worker();

  const auto waiter = waiters_.emplace(waiters_.end());
  waiter->done = &done;
  std::unique_lock lock(simulator_.mutex(), std::adopt_lock);
  if (timeout >= endless_timeout) {
    waiter->wake.wait(lock, done);
  } else {
    waiter->wake.wait_for(lock, std::chrono::nanoseconds(timeout), done);
  }
  lock.release();
  waiters_.erase(waiter);
  return done();
}

bool Scheduler::synchronize(Stream& stream, std::uint64_t timeout) {
  const std::uint64_t last = last_sequence_;
  const bool done =
      wait(timeout, [&] { return stream.tasks.empty() || stream.tasks.front()->sequence > last; });
  stream.context->require_working();
  if (done) stream.finished.show_host(stream.context->overlay);
  return done;
}

void Scheduler::abandon_lost_work() {
  std::erase_if(unfinished_, [](const auto& stream) {
    if (!stream->context->lost()) return false;
    for (const auto& task : std::exchange(stream->tasks, {})) {
      if (!task->finished) task->release();
    }
    stream->ready.clear();
    stream->started = 0;
    return true;
  });
  std::erase_if(late_, [](const auto& entry) { return entry.second->finished; });
  driver().usm.free_unused();
  wake_waiters();
}

void Scheduler::start_commands(Stream& stream, Clock::duration lateness) {
  while (stream.started < stream.tasks.size() && !stream.barred && !stream.awaits_event) {
    const auto task = stream.tasks[stream.started];
    if (task->command.after_earlier) {
      if (stream.in_flight > 0) return;
      // Nothing is in flight, so `finished` includes all that earlier commands waited for.
      if (task->waits_passed == 0) stream.before_next = stream.finished;
    }
    if (!pass_waits(*task)) return;
    task->history.merge(stream.before_next);
    ++stream.started;
    ++stream.in_flight;
    stream.barred = task->command.before_later;
    // A fence is not late. DPC++ destroys one as soon as it has seen the events of the commands before it.
    if (task->command.fence) return finish(*task, Clock::now());
    if (lateness == Clock::duration::zero()) {
      make_ready(task);
    } else {
      late_.emplace(Clock::now() + lateness, task);
    }
  }
}

bool Scheduler::pass_waits(Task& task) {
  for (; task.waits_passed < task.waits.size(); ++task.waits_passed) {
    Signal& signal = *task.waits[task.waits_passed];
    if (!signal.signalled) {
      signal.blocked.push_back(task.stream);
      task.stream->awaits_event = true;
      return false;
    }
    task.stream->before_next.merge(signal.history);
  }
  return true;
}

void Scheduler::make_ready(std::shared_ptr<Task> task) {
  const auto stream = task->stream;
  stream->ready.push_back(std::move(task));
  if (!std::exchange(stream->scheduled, true)) candidates_.push_back(stream);
}

void Scheduler::raise(Signal& signal) {
  signal.signalled = true;
  for (const auto& blocked : std::exchange(signal.blocked, {})) {
    if (const auto stream = blocked.lock()) {
      stream->awaits_event = false;
      start_commands(*stream);
    }
  }
}

void Scheduler::wake_waiters() {
  for (Waiter& waiter : waiters_) {
    if ((*waiter.done)()) waiter.wake.notify_one();
  }
}

}  // namespace capstan::sim::level_zero
