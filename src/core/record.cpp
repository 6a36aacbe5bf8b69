#include "core/record.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/lane.hpp"
#include "core/queue.hpp"
#include "core/trace/trace.hpp"

namespace capstan::core {

std::shared_ptr<Queue> Record::queue() const {
  const std::shared_ptr<Queue> source =
      completion != nullptr ? completion->point().timeline->queue() : nullptr;
  return source != nullptr ? source->handle() : imported_on.lock();
}

std::optional<Error> Record::failure() const {
  if (completion == nullptr) return std::nullopt;
  const Point& point = completion->point();
  std::optional<Error> found = point.timeline->faults().find(*epoch, point.position);
  return found ? found : completion->driver_failure();
}

bool Record::wait(Deadline deadline) const {
  if (completion == nullptr) return true;
  if (deadline != backend::forever || completion->is_observed()) return completion->wait(deadline);
  const Device* const device = completion->device().get();
  const Point& point = completion->point();
  if (device != nullptr && !device->context().coherence().is_settled()) {
    if (const std::shared_ptr<Queue> source = point.timeline->queue()) source->expect_wait(point.position);
  }
  const HostSpan span{{ActivityKind::wait, "wait"}, point.timeline->track().get()};
  const Lane::WaitScope scope{point};
  if (device != nullptr && device->info().quirks.slow_event_waits && type != CommandType::copy) {
    if (const std::shared_ptr<Queue> source = point.timeline->queue()) source->wait_behind(point.position);
  }
  completion->wait_awake();
  return completion->wait(deadline);
}

void Record::report() const {
  const std::optional<Error> found = failure();
  if (!found) return;
  const Point& point = completion->point();
  Faults& faults = point.timeline->faults();
  faults.reported(*epoch, point.position);
  // The driver's failure came to light only now, so it is in the current epoch rather than in ours.
  if (completion->driver_failure()) faults.reported(*faults.epoch(), point.position);
  throw Error{*found};
}

}  // namespace capstan::core
