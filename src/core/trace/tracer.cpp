#include "core/trace/tracer.hpp"

#include "core/device.hpp"
#include "core/errand.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/process_exit.hpp"
#include "core/trace/trace.hpp"
#include "core/workers.hpp"

#include <pthread.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace capstan::core {
namespace {

/// A round begins after this long, or once a batch has been added. Drivers have no way to wait for any of
/// many events.
constexpr std::chrono::milliseconds round_interval{20};
constexpr std::size_t batch_size = 4096;

/// Submitters wait when this many records have come in during one round.
constexpr std::size_t most_unseen = 8 * batch_size;

thread_local bool is_collector = false;
constinit bool is_forked_child = false;  ///< Set while the child has one thread.

}  // namespace

Tracer& Tracer::get() {
  static auto* const tracer = new Tracer;
  return *tracer;
}

Tracer::Tracer() {
  const auto in_child = [] {
    is_forked_child = true;
    tracing.store(false);
  };
  if (pthread_atfork(nullptr, nullptr, in_child) != 0) throw std::bad_alloc{};
}

bool Tracer::is_forked() noexcept { return is_forked_child; }

void Tracer::subscribe(SubscriberPtr subscriber) {
  if (is_forked())
    fail(Errc::unsupported,
         "Subscription: a forked child cannot be traced; fork before using Capstan, or exec");
  const Lock lock{mutex_};
  subscribers_.push_back(std::move(subscriber));
  tracing.store(true);
}

void Tracer::unsubscribe(const SubscriberPtr& subscriber) {
  if (is_forked()) return;
  Lock lock{mutex_};
  std::erase(subscribers_, subscriber);
  tracing.store(!subscribers_.empty());
  if (is_collector) return;
  const std::uint64_t running = rounds_begun_;
  round_over_.wait(lock.native(), [&] { return rounds_ended_ >= running; });
}

void Tracer::flush(backend::Deadline deadline) {
  if (is_forked()) return;
  Lock lock{mutex_};
  wait_for_round(lock, deadline);
}

void Tracer::throttle() {
  if (unseen_.load(std::memory_order_relaxed) < most_unseen || is_collector) return;
  Lock lock{mutex_};
  round_over_.wait(lock.native(), [&] { return unseen_.load() < most_unseen || !is_collecting_; });
}

void Tracer::wait_for_round(Lock& lock, backend::Deadline deadline) {
  if (is_collector || !is_collecting_) return;
  const std::uint64_t next = rounds_begun_ + 1;
  is_wanted_ = true;
  wanted_.notify_one();
  const auto is_done = [&] { return rounds_ended_ >= next || !is_collecting_; };
  if (deadline == backend::forever) {
    round_over_.wait(lock.native(), is_done);
  } else {
    round_over_.wait_until(lock.native(), deadline, is_done);
  }
}

void Tracer::add(const std::shared_ptr<Track>& track, TrackEntry&& entry) {
  const Lock lock{mutex_};
  if (track->pin == nullptr) {
    tracks_.push_back(track);
    track->pin = track->device.share();
  }
  track->inbox.push_back(std::move(entry));
  note_added();
}

void Tracer::add(const Activity& activity, std::string name) {
  const Lock lock{mutex_};
  finished_.push_back({activity, std::move(name)});
  note_added();
}

void Tracer::note_added() {
  const std::size_t unseen = unseen_.load(std::memory_order_relaxed) + 1;
  unseen_.store(unseen, std::memory_order_relaxed);
  if (!is_collecting_) {
    run_on_worker([this] { collect(); });
    is_collecting_ = true;
  } else if (unseen == batch_size) {
    is_wanted_ = true;
    wanted_.notify_one();
  }
}

void Tracer::collect() noexcept {
  is_collector = true;
  for (bool goes_on = true; goes_on;) {
    {
      Lock lock{mutex_};
      wanted_.wait_for(lock.native(), round_interval, [&] { return is_wanted_; });
      is_wanted_ = false;
      ++rounds_begun_;
    }
    try {
      const Errand errand;
      collect_round();
    } catch (const std::exception& error) {
      log().error("tracing failed: {:?}", error.what());
    }
    const Lock lock{mutex_};
    ++rounds_ended_;
    goes_on = is_collecting_ = !drivers_are_gone() && (!tracks_.empty() || !finished_.empty());
    round_over_.notify_all();
  }
  is_collector = false;
}

void Tracer::collect_round() {
  std::vector<std::shared_ptr<Track>> tracks;
  std::vector<SubscriberPtr> subscribers;
  {
    const Lock lock{mutex_};
    tracks = tracks_;
    subscribers = subscribers_;
    taken_.swap(finished_);
    for (const std::shared_ptr<Track>& track : tracks) {
      if (track->pending.empty()) track->pending.swap(track->inbox);
      std::ranges::move(track->inbox, std::back_inserter(track->pending));
      track->inbox.clear();
    }
    unseen_.store(0, std::memory_order_relaxed);
    round_over_.notify_all();
  }

  for (const std::shared_ptr<Track>& track : tracks) {
    while (!drivers_are_gone() && resolver_.resolve(*track, batch_size, batch_) == batch_size)
      deliver(subscribers);
  }
  for (const Finished& one : taken_) {
    batch_.push_back(one.activity);
    if (!one.name.empty()) batch_.back().name = one.name;
  }
  deliver(subscribers);
  taken_.clear();

  std::vector<std::shared_ptr<Device>> pins;  // Dropped after the lock: each may end a context.
  pins.reserve(tracks.size());
  const Lock lock{mutex_};
  std::erase_if(tracks_, [&](const std::shared_ptr<Track>& track) {
    const bool is_done = track->pending.empty() && track->inbox.empty();
    if (is_done) pins.push_back(std::move(track->pin));
    return is_done;
  });
}

void Tracer::deliver(const std::vector<SubscriberPtr>& subscribers) {
  for (const SubscriberPtr& subscriber : subscribers) {
    {
      // An earlier subscriber, or batch, may have ended this one's subscription.
      const Lock lock{mutex_};
      if (batch_.empty() || std::ranges::count(subscribers_, subscriber) == 0) continue;
    }
    try {
      const Errand::Pause in_user_code;
      (*subscriber)(batch_);
    } catch (const std::exception& error) {
      log().error("a subscriber threw: {:?}", error.what());
    } catch (...) {
      log().error("a subscriber threw");
    }
  }
  batch_.clear();
}

}  // namespace capstan::core
