#include "core/watchers.hpp"

#include "backends/teardown.hpp"
#include "core/errand.hpp"
#include "core/log.hpp"
#include "core/workers.hpp"

#include <deque>
#include <map>
#include <utility>

namespace capstan::core {
namespace {

struct Watch {
  Record record;
  Watcher watcher;
};

/// The watches of one worker, in order of position. The first stays while it is being served.
using Chain = std::deque<Watch>;

struct Chains {
  Mutex mutex{Rank::lane};
  std::multimap<const Timeline*, Chain> by_timeline;
};

Chains& chains() {
  static auto* const all = new Chains;
  return *all;
}

Position position_of(const Record& record) noexcept {
  return record.completion != nullptr ? record.completion->point().position : 0;
}

void serve(const Watch& watch) {
  std::optional<Error> failure;
  try {
    if (watch.record.completion != nullptr) watch.record.completion->wait(backend::forever);
    failure = watch.record.failure();
  } catch (const Error& error) {
    failure = error;
  }
  if (backend::exiting.load()) return;
  try {
    const Errand::Pause in_user_code;
    watch.watcher(failure);
  } catch (const std::exception& error) {
    log().error("a completion callback threw: {:?}", message_of(error));
  } catch (...) {
    log().error("a completion callback threw");
  }
}

void serve_all(std::multimap<const Timeline*, Chain>::iterator place) {
  const Errand errand;
  Chain& chain = place->second;
  for (bool goes_on = true; goes_on;) {
    Watch next;
    {
      const Lock lock{chains().mutex};
      next = {chain.front().record, std::move(chain.front().watcher)};
    }
    serve(next);
    const Lock lock{chains().mutex};
    chain.pop_front();
    goes_on = !chain.empty();
    if (!goes_on) chains().by_timeline.erase(place);
  }
}

}  // namespace

void watch(Record record, Watcher watcher) {
  const Timeline* const timeline =
      record.completion != nullptr ? record.completion->point().timeline.get() : nullptr;
  const Lock lock{chains().mutex};
  auto& all = chains().by_timeline;
  auto [place, end] = all.equal_range(timeline);
  while (place != end && position_of(place->second.back().record) > position_of(record)) ++place;
  if (place != end) {
    place->second.push_back({std::move(record), std::move(watcher)});
    return;
  }
  place = all.emplace(timeline, Chain{{record, watcher}});
  try {
    run_on_worker([chain = place] { serve_all(chain); });
  } catch (...) {
    all.erase(place);
    throw;
  }
}

}  // namespace capstan::core
