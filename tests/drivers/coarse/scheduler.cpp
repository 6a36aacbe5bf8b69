#include "drivers/coarse/scheduler.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace capstan::sim::coarse {
namespace {

constexpr std::size_t max_concurrent_kernels = 4;

/// How long a host wait gives other threads to flush a queue that it depends on.
constexpr std::chrono::seconds flush_patience{3};

const char* command_name(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
      return "a launch";
    case CL_COMMAND_SVM_MEMCPY:
      return "a copy";
    case CL_COMMAND_SVM_MEMFILL:
      return "a fill";
    case CL_COMMAND_SVM_MAP:
      return "a map";
    case CL_COMMAND_SVM_UNMAP:
      return "an unmap";
    default:
      return "a command";
  }
}

/// Whether an unfinished user event comes before the command, however far.
bool is_gated(const Event& command) {
  std::set<const Event*> seen;
  for (std::vector open{&command}; !open.empty();) {
    const Event& event = *open.back();
    open.pop_back();
    if (event.finished() || !seen.insert(&event).second) continue;
    if (!event.queue) return true;
    for (const auto& awaited : event.waits) open.push_back(awaited.get());
    const auto place = std::ranges::find(event.queue->pending, &event, &std::shared_ptr<Event>::get);
    if (place != event.queue->pending.begin()) open.push_back(std::prev(place)->get());
  }
  return false;
}

}  // namespace

Scheduler::Scheduler(Simulator& simulator)
    : simulator_(simulator),
      transfers_(simulator.mutex(), 1),
      kernels_(simulator.mutex(), max_concurrent_kernels),
      callbacks_(simulator.mutex(), 1) {}

void Scheduler::add(const std::shared_ptr<Event>& event) {
  unfinished_.insert(event);
  set_status(event, event->queue ? CL_QUEUED : CL_SUBMITTED);
  if (!event->queue) return;
  for (const auto& awaited : event->waits) {
    if (awaited->finished()) continue;
    awaited->dependants.push_back(event);
    ++event->waits_left;
  }
  event->queue->pending.push_back(event);
  ++event->queue->unflushed;
}

void Scheduler::flush(Queue& queue) {
  for (; queue.unflushed > 0; --queue.unflushed) {
    const auto& command = queue.pending[queue.pending.size() - queue.unflushed];
    set_status(command, CL_SUBMITTED);
    start_if_ready(command);
  }
}

void Scheduler::finish(const std::shared_ptr<Event>& event, cl_int status) {
  event->work = nullptr;
  event->waits.clear();
  set_status(event, status);
  event->on_finish.notify_all();
  for (const auto& dependant : std::exchange(event->dependants, {})) {
    --dependant->waits_left;
    start_if_ready(dependant);
  }
  if (Queue* queue = event->queue.get()) {
    queue->pending.pop_front();
    if (!queue->pending.empty()) start_if_ready(queue->pending.front());
  }
  unread_.erase(event);
  if (!event->queue && !event->failed()) read_free_sources();
  unfinished_.erase(event);
}

void Scheduler::read_early(const std::shared_ptr<Event>& command, std::shared_ptr<HostSource> source) {
  if (!is_gated(*command)) return source->read_now();
  unread_.emplace(command, std::move(source));
}

void Scheduler::read_free_sources() {
  for (auto& [command, source] : std::exchange(unread_, {})) read_early(command, std::move(source));
}

void Scheduler::fail_all() {
  while (!unfinished_.empty()) {
    auto event = *unfinished_.begin();
    if (event->queue) {
      event->queue->unflushed = 0;
      event = event->queue->pending.front();
    }
    finish(event, CL_OUT_OF_RESOURCES);
  }
}

void Scheduler::wait(const std::shared_ptr<Event>& event) {
  std::unique_lock lock(simulator_.mutex(), std::adopt_lock);
  while (!event->on_finish.wait_for(lock, flush_patience, [&] { return event->finished(); })) {
    report_missing_flush(event);
  }
  lock.release();
}

void Scheduler::add_callback(const std::shared_ptr<Event>& event, Event::Callback callback) {
  event->callbacks.push_back(callback);
  run_due_callbacks(event);
}

void Scheduler::call_client(std::function<void()> function) {
  callbacks_.post([this, function = std::move(function)] {
    const Unlocked unlocked(simulator_.mutex());
    function();
  });
}

void Scheduler::set_status(const std::shared_ptr<Event>& event, cl_int status) {
  event->status = status;
  if (!event->failed()) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    event->reached_at[static_cast<std::size_t>(status)] = static_cast<cl_ulong>(now.count());
  }
  run_due_callbacks(event);
}

void Scheduler::run_due_callbacks(const std::shared_ptr<Event>& event) {
  for (const Event::Callback& callback : std::exchange(event->callbacks, {})) {
    if (event->status > callback.trigger) {
      event->callbacks.push_back(callback);
      continue;
    }
    const cl_int status = event->failed() ? event->status : callback.trigger;
    // The copy of `event` keeps the handle usable during the call.
    call_client([event, handle = lend(event), callback, status] {
      callback.function(handle, status, callback.user_data);
    });
  }
}

void Scheduler::start_if_ready(const std::shared_ptr<Event>& command) {
  if (command->status != CL_SUBMITTED || command->waits_left > 0) return;
  if (command->queue->pending.front() != command) return;
  Workers& workers = command->type == CL_COMMAND_NDRANGE_KERNEL ? kernels_ : transfers_;
  workers.post([this, command] { run(command); });
}

void Scheduler::run(const std::shared_ptr<Event>& command) {
  // Losing the device finishes a command that is about to run, or running.
  if (command->finished()) return;
  const cl_int status = perform(command);
  if (!command->finished()) finish(command, status);
}

cl_int Scheduler::perform(const std::shared_ptr<Event>& command) {
  if (std::ranges::any_of(command->waits, &Event::failed))
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  set_status(command, CL_RUNNING);
  try {
    if (const Work work = std::exchange(command->work, nullptr)) work();
    return CL_COMPLETE;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const Violation& violation) {
    simulator_.report(command_name(command->type), violation.what());
    return CL_OUT_OF_RESOURCES;
  }
}

void Scheduler::report_missing_flush(std::shared_ptr<Event> event) {
  // Each step goes to an older command, so this ends.
  while (event->queue) {
    if (event->status == CL_QUEUED) {
      simulator_.report("a wait", "it depends on a command in another queue that was never flushed");
      flush(*event->queue);
      return;
    }
    const Events& waits = event->queue->pending.front()->waits;
    const auto blocker = std::ranges::find_if_not(waits, &Event::finished);
    if (blocker == waits.end()) return;
    event = *blocker;
  }
}

}  // namespace capstan::sim::coarse
