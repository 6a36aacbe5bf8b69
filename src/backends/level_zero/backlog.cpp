#include "backends/level_zero/backlog.hpp"

#include <algorithm>

namespace capstan::backend::level_zero {

void Backlog::hold(std::uint64_t position, Use use, std::shared_ptr<Event> event) {
  const std::lock_guard lock{mutex_};
  holds_.push_back({position, use, std::move(event)});
}

void Backlog::withdraw(std::uint64_t position) noexcept {
  const std::lock_guard lock{mutex_};
  while (!holds_.empty() && holds_.back().position == position) holds_.pop_back();
}

void Backlog::retire(std::uint64_t position) noexcept {
  const std::lock_guard lock{mutex_};
  pop_through(position);
}

void Backlog::poll() {
  const std::lock_guard lock{mutex_};
  for (;;) {
    const auto next = std::ranges::find(holds_, Use::signals, &Hold::use);
    if (next == holds_.end()) return;
    const Event::HostTime now = std::chrono::steady_clock::now();
    if (!next->event->is_signalled()) {
      not_before_ = now;
      return;
    }
    pop_through(next->position);
  }
}

std::uint64_t Backlog::retired() const noexcept {
  const std::lock_guard lock{mutex_};
  return retired_;
}

std::size_t Backlog::size() const noexcept {
  const std::lock_guard lock{mutex_};
  return holds_.size();
}

void Backlog::pop_through(std::uint64_t position) noexcept {
  retired_ = std::max(retired_, position);
  for (; !holds_.empty() && holds_.front().position <= position; holds_.pop_front()) {
    const Hold& first = holds_.front();
    not_before_ = std::max(not_before_, first.event->not_before());
    if (first.use == Use::signals) first.event->set_not_before(not_before_);
  }
}

}  // namespace capstan::backend::level_zero
