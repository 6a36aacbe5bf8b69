#include "core/device.hpp"

#include "backends/teardown.hpp"
#include "core/context.hpp"
#include "core/pool/pool.hpp"
#include "core/process_exit.hpp"
#include "core/queue.hpp"
#include "core/trace/trace.hpp"
#include "core/trace/tracer.hpp"

#include <exception>

namespace capstan::core {

Device::Device(Context& context, std::shared_ptr<Hardware> hardware, std::size_t index, std::size_t count)
    : context_{context}, hardware_{std::move(hardware)}, index_{index}, peers_{*this, count} {}

Device::~Device() = default;

std::shared_ptr<Device> Device::share() { return {context_.shared_from_this(), this}; }

bool Device::can_copy(const Device& owner, MemoryKind kind) const {
  return kind == MemoryKind::device ? peers_.can_copy(owner) : can_reach(owner, kind);
}

std::shared_ptr<Pool> Device::default_pool(MemoryKind kind) {
  check_kind(kind);
  Pool& pool =
      default_pools_[static_cast<std::size_t>(kind)].get([&] { return Pool::make_default(*this, kind); });
  return {context_.shared_from_this(), &pool};
}

ServiceQueue& Device::service_queue() {
  return service_queue_.get([&] {
    const bool is_timed = is_tracing();
    return std::make_unique<ServiceQueue>(
        ServiceQueue{context_.driver().create_queue(hardware_->driver(), {.profiling = is_timed}),
                     std::make_shared<Track>(*this, is_timed, /*is_capstans=*/true)});
  });
}

void Device::finish() {
  std::exception_ptr first;
  const auto attempt = [&](const auto& part) {
    try {
      part();
    } catch (const Error&) {
      if (first == nullptr) first = std::current_exception();
    }
  };
  // All are recorded before any is waited for, so that they run side by side.
  std::vector<std::pair<std::shared_ptr<Queue>, Queue::Finishing>> ends;
  for (const std::shared_ptr<Timeline>& timeline : context_.timelines()) {
    const std::shared_ptr<Queue> queue = timeline->queue();
    if (queue != nullptr && queue->device().get() == this)
      attempt([&] { ends.emplace_back(queue, queue->begin_finish()); });
  }
  for (const auto& end : ends) attempt([&] { end.first->finish(end.second); });
  ends.clear();
  // A worker may only now be ending a dropped queue.
  for (const std::shared_ptr<Timeline>& timeline : context_.timelines()) {
    const std::shared_ptr<Queue> queue = timeline->queue();
    if (backend::exiting.load() || (queue != nullptr && queue->handle() != nullptr)) continue;
    attempt([&] { timeline->freed_into().clean_up(*timeline, every_finish); });
    timeline->freed_into().wait_for_close();
  }
  // Dropped queues that have ended since have left their memory on the device.
  if (!drivers_are_gone()) attempt([&] { context_.coherence().settle(backend::forever); });
  context_.reclaimer().sweep();
  Tracer::get().flush();  // It holds driver events, whose queue or context may be borrowed.

  std::vector<std::shared_ptr<Timeline>> orphans;
  {
    const Lock lock{mutex_};
    orphans.swap(orphans_);
  }
  for (const std::shared_ptr<Timeline>& timeline : orphans) {
    const std::optional<Error> failure = timeline->faults().take();
    if (failure && first == nullptr) first = std::make_exception_ptr(*failure);
  }
  if (first != nullptr) std::rethrow_exception(first);
}

void Device::adopt_failures(const std::shared_ptr<Timeline>& timeline) {
  constexpr std::size_t most = 16;  // Only the first is thrown, unless its own events report it first.
  if (!timeline->faults().has_unreported()) return;
  const Lock lock{mutex_};
  std::erase_if(orphans_, [](const auto& orphan) { return !orphan->faults().has_unreported(); });
  if (orphans_.size() < most) orphans_.push_back(timeline);
}

}  // namespace capstan::core
