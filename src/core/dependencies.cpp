#include "core/dependencies.hpp"

#include "core/fail.hpp"

#include <utility>

namespace capstan::core {

void Dependencies::add(Position position, backend::EventPtr event) {
  constexpr std::size_t backlog =
      64;  // Past this, finished ones are dropped, for queues that no one waits for.
  const Lock lock{mutex_};
  while (entries_.size() >= backlog && check_first()) entries_.pop_front();
  entries_.push_back({position, std::move(event)});
  is_empty_.store(false);
}

void Dependencies::check(Position position) {
  if (is_empty_.load()) return;
  const Lock lock{mutex_};
  for (; !entries_.empty() && entries_.front().position <= position; entries_.pop_front()) check_first();
  is_empty_.store(entries_.empty());
}

/// Whether the first event is over.
bool Dependencies::check_first() {
  try {
    return entries_.front().event->wait(backend::at_once);
  } catch (const Error& error) {
    if (!ends_command(error)) throw;
    faults_.add(entries_.front().position, error);
    return true;
  }
}

}  // namespace capstan::core
