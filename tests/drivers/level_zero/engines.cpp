// The scheduler's threads, which pick started commands at random and run them.

#include "drivers/level_zero/driver.hpp"

#include <thread>

namespace capstan::sim::level_zero {
namespace {

constexpr std::size_t max_concurrent_kernels = 4;

/// A kernel takes far longer than a copy, so it would never overtake one on another list. Half of the kernels
/// therefore have the devices to themselves until they end, or for this long.
constexpr std::chrono::milliseconds head_start{2};

template <class T>
T take(std::vector<T>& items, std::size_t index) {
  std::swap(items[index], items.back());
  T item = std::move(items.back());
  items.pop_back();
  return item;
}

}  // namespace

void Scheduler::wake_worker() {
  if (candidates_.empty() && (late_.empty() || late_.begin()->first >= next_look_)) return;
  if (idle_workers_ > 0) {
    work_changed_.notify_one();
  } else if (workers_ == running_kernels_) {
    std::thread([this] { work(); }).detach();
    ++workers_;
  }
}

void Scheduler::work() {
  for (;;) {
    std::unique_lock lock(simulator_.mutex());
    if (const auto task = pick()) {
      run(*task);
      continue;
    }
    ++idle_workers_;
    if (candidates_.empty() && late_.empty()) {
      work_changed_.wait(lock);
    } else {
      const auto time = candidates_.empty() ? late_.begin()->first : paused_until_;
      next_look_ = time;
      work_changed_.wait_until(lock, time);
    }
    next_look_ = Clock::time_point::max();
    --idle_workers_;
  }
}

std::shared_ptr<Task> Scheduler::pick() {
  const auto now = Clock::now();
  while (!late_.empty() && late_.begin()->first <= now)
    make_ready(std::move(late_.extract(late_.begin()).mapped()));
  while (!candidates_.empty() && now >= paused_until_) {
    auto stream = take(candidates_, random_() % candidates_.size());
    if (stream->ready.empty()) continue;  // Its context was lost.
    const std::size_t index = random_() % stream->ready.size();
    if (!stream->ready[index]->command.is_launch || running_kernels_ < max_concurrent_kernels) {
      return take(stream->ready, index);
    }
    awaiting_engine_.push_back(std::move(stream));
  }
  return nullptr;
}

void Scheduler::run(Task& task) {
  const Command& command = task.command;
  const auto start = Clock::now();
  if (command.is_launch) {
    ++running_kernels_;
    if (random_() % 2 == 0) paused_until_ = start + head_start;
    wake_worker();  // A launch gives up the mutex, so another thread can go on with the rest.
  }
  bool failed = true;
  try {
    if (command.work) command.work(task);
    failed = false;
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): an injected failure needs no report.
  } catch (const Violation& violation) {
    if (!task.finished) simulator_.report(command.name, violation.what());
  }
  if (command.is_launch) {
    --running_kernels_;
    paused_until_ = {};
    std::ranges::copy(std::exchange(awaiting_engine_, {}), std::back_inserter(candidates_));
  }
  if (failed) {
    task.stream->context->faulted = true;
    abandon_lost_work();
  }
  if (!task.finished) finish(task, start);
}

void Scheduler::finish(Task& task, Clock::time_point start) {
  Stream& stream = *task.stream;
  task.release();
  task.history.add(std::move(task.writes));
  stream.finished.merge(task.history);
  --stream.in_flight;
  if (task.command.before_later) stream.barred = false;
  for (; !stream.tasks.empty() && stream.tasks.front()->finished; --stream.started) stream.tasks.pop_front();
  if (stream.tasks.empty()) unfinished_.erase(task.stream);
  stream.scheduled = !stream.ready.empty();
  if (stream.scheduled) candidates_.push_back(task.stream);

  if (Signal* signal = task.signal.get()) {
    signal->end = Clock::now();
    signal->start = task.command.has_duration ? start : signal->end - Timer::kernel_period / 3;
    signal->history = task.history;
    if (signal->host_scope) task.history.show_host(stream.context->overlay);
    raise(*signal);
  }
  start_commands(stream);
  driver().usm.free_unused();
  wake_waiters();
}

}  // namespace capstan::sim::level_zero
