#include "core/queue.hpp"

#include "core/api/access.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/event_slot.hpp"
#include "core/kernel.hpp"
#include "core/transfers.hpp"

#include <capstan/queue.hpp>

namespace capstan {
namespace {

/// An event is recorded only if the submission succeeds.
template <class Submit>
[[gnu::noinline]] void submit_with_events(core::Queue& queue, std::span<const Event> after, Event* signal,
                                          const Submit& submit) {
  std::vector<core::Record> records;
  records.reserve(after.size());
  for (const Event& event : after) records.push_back(unwrap(event)->get());
  if (signal == nullptr) return submit(queue, core::Ties{records});

  core::EventSlot& slot = *unwrap(*signal);
  if (slot.is_user_event())
    core::fail(Errc::invalid_argument, "a user event cannot be recorded; use an Event");
  core::Record record;
  submit(queue, core::Ties{records, &record});
  slot.set(std::move(record));
}

/// Runs `submit(queue, ties)` as the public function `call`.
template <class Submit>
void command(const char* call, const Queue& queue, std::span<const Event> after, Event* signal,
             const Submit& submit) {
  named(call, [&] {
    after.empty() && signal == nullptr ? submit(*unwrap(queue), core::Ties{})
                                       : submit_with_events(*unwrap(queue), after, signal, submit);
  });
}

template <class Submit>
void command(const char* call, const Queue& queue, const Ordering& ordering, const Submit& submit) {
  command(call, queue, ordering.after, ordering.signal, submit);
}

void mark(core::Queue& queue, const core::Ties& ties) { queue.mark(ties); }

}  // namespace

Queue::Queue(const Device& device, const QueueOptions& options)
    : Handle{named("Queue", [&] { return core::Queue::open(unwrap(device), options); })} {}

Device Queue::device() const { return wrap<Device>(unwrap(*this)->device()); }

const QueueOptions& Queue::options() const { return unwrap(*this)->options(); }

void Queue::launch_with(const Kernel& kernel, const LaunchConfig& config,
                        std::span<const Argument> arguments) const {
  command("Queue::launch", *this, config.after, config.signal,
          [&](core::Queue& queue, const core::Ties& ties) {
            unwrap(kernel)->launch(queue, config, arguments, ties);
          });
}

void Queue::copy_bytes(void* destination, const void* source, std::size_t bytes,
                       const Ordering& ordering) const {
  command("Queue::copy", *this, ordering, [&](core::Queue& queue, const core::Ties& ties) {
    core::copy(queue, destination, source, bytes, ties);
  });
}

void Queue::copy_region(void* destination, Pitch destination_pitch, const void* source, Pitch source_pitch,
                        Range extent, const Ordering& ordering) const {
  command("Queue::copy_region", *this, ordering, [&](core::Queue& queue, const core::Ties& ties) {
    core::copy_region(queue, destination, destination_pitch, source, source_pitch, extent, ties);
  });
}

void Queue::fill_bytes(void* destination, std::span<const std::byte> pattern, std::size_t bytes,
                       const Ordering& ordering) const {
  command("Queue::fill", *this, ordering, [&](core::Queue& queue, const core::Ties& ties) {
    core::fill(queue, destination, pattern, bytes, ties);
  });
}

void Queue::prefetch(const void* pointer, std::size_t bytes, const Ordering& ordering) const {
  command("Queue::prefetch", *this, ordering,
          [&](core::Queue& queue, const core::Ties& ties) { core::prefetch(queue, pointer, bytes, ties); });
}

void Queue::submit_callback(std::function<void()> function, const Ordering& ordering) const {
  command("Queue::callback", *this, ordering, [&](core::Queue& queue, const core::Ties& ties) {
    if (function == nullptr) core::fail(Errc::invalid_argument, "the function is empty");
    queue.callback(std::move(function), ties);
  });
}

void Queue::wait(const Event& event) const { command("Queue::wait", *this, {&event, 1}, nullptr, mark); }

Event Queue::record() const {
  Event event;
  record(event);
  return event;
}

void Queue::record(Event& event) const { command("Queue::record", *this, {}, &event, mark); }

void Queue::flush() const {
  named("Queue::flush", [&] { unwrap(*this)->flush(); });
}

bool Queue::query() const {
  return named("Queue::query",
               [&] { return unwrap(*this)->end(/*will_wait=*/false).observe(backend::at_once); });
}

void Queue::finish() const {
  named("Queue::finish", [&] {
    const std::shared_ptr<core::Queue> queue =
        unwrap(*this)->share();  // A callback may drop this very handle.
    queue->finish(queue->begin_finish());
  });
}

}  // namespace capstan
