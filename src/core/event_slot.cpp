#include "core/event_slot.hpp"

#include <utility>

namespace capstan::core {

std::shared_ptr<EventSlot> EventSlot::make_user_event() {
  auto timeline = std::make_shared<Timeline>();
  const Position position = timeline->advance();
  timeline->block_at(position);

  auto slot = std::make_shared<EventSlot>();
  slot->is_user_event_ = true;
  slot->record_.type = CommandType::user;
  slot->record_.epoch = timeline->faults().epoch();
  slot->record_.completion = std::make_shared<Completion>(nullptr, Point{timeline, position}, nullptr);
  return slot;
}

Record EventSlot::get() const {
  const Lock lock{mutex_};
  return record_;
}

void EventSlot::set(Record record) {
  const Lock lock{mutex_};
  std::swap(record_, record);  // The old recording is released after the lock.
}

bool EventSlot::resolve(const std::optional<Error>& failure) {
  if (resolved_.exchange(true)) return false;
  const Point point = get().completion->point();
  if (failure) point.timeline->faults().add(point.position, *failure);
  point.timeline->complete(point.position);
  point.timeline->block_at(Timeline::nowhere);
  return true;
}

}  // namespace capstan::core
