#pragma once

#include "core/timeline.hpp"

#include <algorithm>
#include <vector>

namespace capstan::core {

/// A point on each of several timelines: a vector clock. Points that have been reached drop out.
class Clock {
 public:
  Clock() = default;
  explicit Clock(const Point& point) { add(point); }

  void add(const Point& point) {
    std::erase_if(points_, [](const Point& held) { return held.is_reached(); });
    if (point.is_reached()) return;
    const auto held = std::ranges::find(points_, point.timeline, &Point::timeline);
    if (held == points_.end()) {
      points_.push_back(point);
    } else {
      held->position = std::max(held->position, point.position);
    }
  }

  /// The position on `timeline`, or 0.
  [[nodiscard]] Position on(const Timeline* timeline) const noexcept {
    for (const Point& point : points_) {
      if (point.timeline.get() == timeline) return point.position;
    }
    return 0;
  }

  /// A point that has not been reached, on any timeline but `ignored`. Null if there is none.
  [[nodiscard]] const Point* pending(const Timeline* ignored = nullptr) const noexcept {
    for (const Point& point : points_) {
      if (point.timeline.get() != ignored && !point.is_reached()) return &point;
    }
    return nullptr;
  }

  void clear() noexcept { points_.clear(); }
  [[nodiscard]] auto begin() const noexcept { return points_.begin(); }
  [[nodiscard]] auto end() const noexcept { return points_.end(); }

 private:
  std::vector<Point> points_;
};

}  // namespace capstan::core
