#include "backends/teardown.hpp"
#include "core/api/access.hpp"
#include "core/device.hpp"
#include "core/event_slot.hpp"
#include "core/imports.hpp"
#include "core/log.hpp"
#include "core/process_exit.hpp"
#include "core/watchers.hpp"

#include <capstan/event.hpp>
#include <capstan/queue.hpp>

namespace capstan {
namespace {

using std::chrono::nanoseconds;

core::Deadline deadline_after(nanoseconds timeout) {
  if (timeout <= nanoseconds::zero()) return backend::at_once;
  const core::Deadline now = std::chrono::steady_clock::now();
  return timeout < backend::forever - now ? now + timeout : backend::forever;
}

/// Throws why there are none.
EventTimes times_of(const core::Record& record) {
  if (!record.is_timed) {
    core::fail(
        Errc::unsupported_query, "{}",
        record.completion != nullptr && record.completion->is_imported()
            ? "the event was imported, and the driver has no times for it or cannot tell"
            : "only record_timed(), or a device command or record() on a profiling queue, gives times");
  }
  if (!record.completion->reach(backend::at_once))
    core::fail(Errc::not_ready, "the event is not complete; wait for it");
  if (const std::optional<Error> failure = record.failure()) throw Error{*failure};
  if (core::drivers_are_gone()) throw core::exit_error();
  if (record.stamp != nullptr) record.stamp->reach(backend::forever);
  const auto& [start, end] = (record.stamp != nullptr ? record.stamp : record.completion)->events();
  EventTimes times = end->times();
  if (start != nullptr) times.start = start->times().start;
  if (record.start_stamp != nullptr && record.start_stamp->reach(backend::forever))
    times.start = record.start_stamp->events().end->times().end;
  return times;
}

template <class Query>
auto answer(const char* call, const Query& query) -> Result<decltype(query())> {
  try {
    return query();
  } catch (const Error& error) {
    return core::within(call, error);
  }
}

void resolve(const char* call, core::EventSlot& slot, const std::optional<Error>& failure) {
  if (!slot.resolve(failure))
    core::fail(Errc::invalid_state, "{}: the event is complete already; reset it first", call);
}

/// Shared by the copies of one `UserEvent`.
struct Canceller {
  std::shared_ptr<core::EventSlot> slot;

  ~Canceller() {
    try {
      slot->abandon();
      if (backend::exiting.load()) {
        // Waiting threads are woken, but the commands behind the event must not start any more.
        slot->get().completion->point().timeline->halt(core::exit_error());
      } else {
        slot->resolve(Error{Errc::cancelled, "a user event was dropped before it was signalled"});
      }
    } catch (const std::exception& error) {
      core::log().error("cancelling a user event: {:?}", core::message_of(error));
    }
  }
};

}  // namespace

Event::Event() : Handle{std::make_shared<core::EventSlot>()} {}

void Event::wait() const {
  named("Event::wait", [&] { return unwrap(*this)->get().observe(backend::forever); });
}

bool Event::wait_for(nanoseconds timeout) const {
  return named("Event::wait_for", [&] { return unwrap(*this)->get().observe(deadline_after(timeout)); });
}

bool Event::query() const {
  return named("Event::query", [&] { return unwrap(*this)->get().observe(backend::at_once); });
}

bool Event::has_ended() const {
  const core::CompletionPtr completion = unwrap(*this)->get().completion;
  if (completion == nullptr) return true;
  try {
    return completion->reach(backend::at_once);
  } catch (const Error& error) {
    if (completion->point().timeline->is_halted()) return true;  // It will never run.
    throw core::within("Event::has_ended", error);
  }
}

void Event::on_complete(std::function<void(const std::optional<Error>&)> function) const {
  named("Event::on_complete", [&] {
    if (function == nullptr) core::fail(Errc::invalid_argument, "the function is empty");
    core::watch(unwrap(*this)->get(), std::move(function));
  });
}

void Event::reset() const {
  core::EventSlot& slot = *unwrap(*this);
  slot.is_user_event() ? slot.rearm() : slot.set({});
}

bool Event::is_recorded() const { return unwrap(*this)->get().completion != nullptr; }

Result<Queue> Event::queue() const {
  const core::Record record = unwrap(*this)->get();
  if (std::shared_ptr<core::Queue> queue = record.queue()) return wrap<Queue>(std::move(queue));
  if (record.native_queue != nullptr) {
    return answer("Event::queue", [&] {
      return wrap<Queue>(core::queue_of_import(record.completion->device()->context(), record.native_device,
                                               record.native_queue));
    });
  }
  const char* const why =
      record.type == CommandType::user ? "a user event has no queue"
      : record.completion == nullptr   ? "the event has not been recorded"
      : record.completion->is_imported()
          ? "the event was imported with no queue that still exists, and the driver cannot tell"
          : "the event's queue has been dropped";
  return core::error(Errc::unsupported_query, "Event::queue: {}", why);
}

Result<CommandType> Event::command_type() const {
  const core::Record record = unwrap(*this)->get();
  if (record.type) return *record.type;
  return core::error(Errc::unsupported_query, "Event::command_type: {}",
                     record.completion == nullptr ? "the event has not been recorded"
                                                  : "the event was imported, and the driver cannot tell");
}

Result<Backend> Event::backend() const {
  const core::CompletionPtr completion = unwrap(*this)->get().completion;
  if (completion != nullptr && completion->device() != nullptr)
    return completion->device()->info().properties.backend;
  return core::error(
      Errc::unsupported_query, "Event::backend: {}",
      completion == nullptr ? "the event has not been recorded" : "a UserEvent serves every backend");
}

bool Event::is_imported() const {
  const core::CompletionPtr completion = unwrap(*this)->get().completion;
  return completion != nullptr && completion->is_imported();
}

Result<EventTimes> Event::times() const {
  const core::Record record = unwrap(*this)->get();
  return answer("Event::times", [&] { return times_of(record); });
}

Result<nanoseconds> Event::elapsed_since(const Event& start) const {
  const core::Record first = unwrap(start)->get();
  const core::Record last = unwrap(*this)->get();
  return answer("Event::elapsed_since", [&] {
    const nanoseconds elapsed = times_of(last).end - times_of(first).end;
    if (&first.completion->device()->hardware().root() != &last.completion->device()->hardware().root()) {
      core::fail(Errc::unsupported_query, "the events are of two devices, whose clocks do not compare");
    }
    return elapsed;
  });
}

UserEvent::UserEvent() : Event{core::EventSlot::make_user_event()} {
  auto canceller = std::make_shared<Canceller>();
  canceller->slot = unwrap(*this);
  canceller_ = std::move(canceller);
}

void UserEvent::signal() const { resolve("UserEvent::signal", *unwrap(*this), std::nullopt); }

void UserEvent::fail(std::string_view reason) const {
  resolve("UserEvent::fail", *unwrap(*this),
          core::error(Errc::event_failed, "a user event failed: {}", reason));
}

}  // namespace capstan
