// Finds waits inside callbacks that could never return. Whatever depends on a host step is itself behind a
// host step, so the lanes hold the whole graph.
#include "core/fail.hpp"
#include "core/lane.hpp"
#include "core/queue.hpp"

#include <map>

namespace capstan::core {

Lane::WaitScope::WaitScope(const Point& target) {
  if (current == nullptr) return;
  // Published before the search, so that of two callbacks that wait for each other, at least one sees it.
  current->set_waiting_for(target);
  if (!current->blocks(target)) return;
  current->set_waiting_for({});
  fail(Errc::deadlock, "this callback waits for work that is ordered after it; wait outside the callback");
}

Lane::WaitScope::~WaitScope() {
  if (current != nullptr) current->set_waiting_for({});
}

void Lane::set_waiting_for(Point target) {
  const Lock lock{mutex_};
  std::swap(waiting_for_, target);
}

/// Whether `target` depends on the running step.
bool Lane::blocks(const Point& target) const {
  std::vector<Point> open{target};
  std::map<std::shared_ptr<Timeline>, Position> searched;
  while (!open.empty()) {
    const Point point = std::move(open.back());
    open.pop_back();
    if (point.timeline->is_released(point.position)) continue;
    if (point.timeline == timeline_) return true;
    Position& furthest = searched[point.timeline];
    const std::shared_ptr<Queue> queue = point.timeline->queue();
    if (queue == nullptr || point.position <= furthest) continue;
    furthest = point.position;
    for (Point& dependency : queue->lane().dependencies(point.position))
      open.push_back(std::move(dependency));
  }
  return false;
}

/// What the steps up to `position` wait for on other timelines.
std::vector<Point> Lane::dependencies(Position position) const {
  std::vector<Point> found;
  const Lock lock{mutex_};
  for (const Entry& entry : entries_) {
    if (entry.step.position > position) break;
    if (&entry == &entries_.front() && waiting_for_.timeline != nullptr) found.push_back(waiting_for_);
    if (entry.step.awaited.completion != nullptr) found.push_back(entry.step.awaited.completion->point());
  }
  return found;
}

}  // namespace capstan::core
