#include "core/coherence.hpp"

#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/retry.hpp"
#include "core/trace/trace.hpp"

#include <algorithm>
#include <iterator>

namespace capstan::core {

struct Region {
  void* base;
  std::size_t size;
  ServiceQueue& service;
  std::uint64_t serial = 0;
  Coherence::Place place = Coherence::Place::gone;
  Coherence::Regions::iterator entry{};

  Clock uses{};                  ///< The commands that named it since its last unmap.
  backend::EventPtr transfer{};  ///< The last map or unmap, while it may be pending.
  Point transfer_point{};  ///< The end of the queue that it was enqueued on. None for the service queue.
  bool is_lent =
      false;  ///< `transfer` is a copy of the host's bytes, so it is returning without having left.

  /// A launch that may reach anything reaches the allocations that were live when it was submitted. So a
  /// region takes a new serial with each allocation, but only when the uses of the one before are over.
  struct Renewal {
    Point from;
    std::uint64_t serial;
  };
  std::vector<Renewal> renewals{};

  std::uint64_t current_serial() {
    const auto pending =
        std::ranges::find_if(renewals, [](const Renewal& one) { return !one.from.is_reached(); });
    if (pending != renewals.begin()) serial = std::prev(pending)->serial;
    renewals.erase(renewals.begin(), pending);
    return serial;
  }

  /// The transfer, if a command on `timeline` (null: the service queue) would have to wait for it.
  [[nodiscard]] std::span<const backend::EventPtr> transfer_for(const Timeline* timeline) const {
    // An unmap comes before its point, while a map may come just after.
    const bool is_over = place == Coherence::Place::device && transfer_point.is_reached();
    if (transfer == nullptr || is_over || transfer_point.timeline.get() == timeline) return {};
    return {&transfer, 1};
  }
};

namespace {

/// Calls `enqueue(signal)` for a map or an unmap on the queue of `point`, or with none on the service queue.
template <class Enqueue>
backend::EventPtr enqueue_transfer(const Region& region, const Point& point, ActivityKind kind,
                                   std::string_view reason, const Enqueue& enqueue) {
  log().trace("{} {} bytes at {}: {}", to_string(kind), region.size, region.base, reason);
  const std::optional<Activity::Time> submitted = is_tracing() ? std::optional{trace_now()} : std::nullopt;
  backend::EventPtr done;
  enqueue(&done);
  if (submitted) {
    trace_command(point.timeline != nullptr ? point.timeline->track() : region.service.track,
                  {{kind, to_string(kind), region.size, reason}, *submitted, done});
  }
  return done;
}

}  // namespace

RegionPtr Coherence::track(void* base, std::size_t size, ServiceQueue& service, bool has_contents) {
  auto region = std::make_shared<Region>(Region{base, size, service});
  Regions node{region};
  backend::EventPtr mapped;
  {
    const Lock lock{mutex_};
    mapped = enqueue_transfer(*region, {}, ActivityKind::map, "new memory starts on the host",
                              [&](backend::EventPtr* done) {
                                service.driver->map(base, size, /*discard=*/!has_contents, {.signal = done});
                              });
  }
  retry([&] { mapped->wait(backend::forever); });

  const Lock lock{mutex_};
  region->serial = next_serial_++;
  region->place = Place::host;
  region->entry = node.begin();
  on_host_.splice(on_host_.end(), node);
  horizon_.store(next_serial_, std::memory_order_release);
  return region;
}

bool Coherence::renew(Region& region, const Point& freed_at) {
  constexpr std::size_t most_renewals = 1024;  // For a program that never waits.
  {
    const Lock lock{mutex_};
    const bool is_moved_by_another = region.transfer != nullptr && !region.transfer_point.is_reached() &&
                                     region.transfer_point.timeline != freed_at.timeline;
    region.current_serial();
    if (is_moved_by_another || region.renewals.size() == most_renewals) return false;
    // Unless some launch reaches the last allocation by its serial, that serial serves the next as well.
    if (taken_horizon_.load() > (region.renewals.empty() ? region.serial : region.renewals.back().serial)) {
      if (!region.renewals.empty() && region.renewals.back().from == freed_at) region.renewals.pop_back();
      region.renewals.push_back({freed_at, next_serial_++});
      horizon_.store(next_serial_, std::memory_order_release);
    }
    if (!freed_at.is_reached() || region.place == Place::host) return true;
    // A launch that came after the free may have taken it along.
    if (region.transfer != nullptr && !region.transfer_point.is_reached()) return false;
  }
  return settle(backend::forever);
}

std::optional<Point> Coherence::untrack(const RegionPtr& region) {
  backend::EventPtr unmapped;
  {
    const Lock lock{mutex_};
    if (region->transfer != nullptr && !region->transfer_point.is_reached()) return region->transfer_point;
    if (region->place != Place::device) {
      const auto unmap = [&](backend::EventPtr* done) {
        region->service.driver->unmap(region->base, {region->transfer_for(nullptr), done});
      };
      insist([&] {
        unmapped = enqueue_transfer(*region, {}, ActivityKind::unmap, "the memory is freed", unmap);
      });
    }
    if (region->place != Place::host) --abroad_;
    regions_at(region->place).erase(region->entry);
    region->place = Place::gone;
    region->transfer = nullptr;
    if (on_host_.empty() && is_settled()) horizon_.store(0, std::memory_order_release);
  }
  if (unmapped != nullptr) insist([&] { unmapped->wait(backend::forever); });
  return std::nullopt;
}

Coherence::Access::Access(Coherence& coherence, const Footprint& footprint, backend::Queue& queue,
                          const Point& point, std::vector<backend::EventPtr>& waits)
    : coherence_{coherence}, footprint_{footprint}, point_{point}, lock_{coherence.mutex_} {
  const Timeline* const timeline = point.timeline.get();
  const auto acquire = [&](Region& region, std::string_view reason) {
    if (region.place == Place::host || region.place == Place::returning) {
      coherence.unmap(region, queue, point, reason);
    } else if (region.place == Place::device && region.uses.on(timeline) == 0) {
      for (const backend::EventPtr& unmap : region.transfer_for(timeline)) waits.push_back(unmap);
    }
  };
  const auto acquire_all = [&](Regions& regions) {
    for (auto next = regions.begin(); next != regions.end();) {
      Region& region = **next++;  // Unmapping moves it to another list.
      if (region.current_serial() < footprint.horizon) acquire(region, "a launch may reach anything");
    }
  };

  // Copies on several queues would have to take turns to leave it there, which is worse than moving it.
  if (footprint.may_stay_on_host) {
    const Region& region = *footprint.regions.front();
    stays_on_host_ = region.place == Place::host || (region.place == Place::returning && region.is_lent &&
                                                     region.transfer_point.timeline.get() == timeline);
    if (stays_on_host_) return;
  }
  for (const RegionPtr& region : footprint.regions) acquire(*region, "a command reaches it");
  if (footprint.horizon == 0) return;
  const BlanketUse* previous = coherence.blanket_use(timeline);
  if (previous == nullptr || previous->unmaps != coherence.unmaps_ ||
      previous->horizon != footprint.horizon) {
    acquire_all(coherence.on_device_);
  }
  acquire_all(coherence.returning_);
  acquire_all(coherence.on_host_);
}

void Coherence::Access::commit() {
  for (const RegionPtr& region : footprint_.regions) region->uses.add(point_);
  if (footprint_.horizon == 0) return;
  if (BlanketUse* previous = coherence_.blanket_use(point_.timeline.get())) {
    previous->point.position = point_.position;
    previous->horizon = std::max(previous->horizon, footprint_.horizon);
    previous->unmaps = coherence_.unmaps_;
  } else {
    coherence_.blanket_uses_.push_back({point_, footprint_.horizon, coherence_.unmaps_});
  }
}

void Coherence::Access::commit_on_host(backend::EventPtr done) {
  Region& region = *footprint_.regions.front();
  region.transfer = std::move(done);
  region.transfer_point = point_;
  region.is_lent = true;
  coherence_.move(region, Place::returning);
  region.uses.add(point_);
}

backend::EventPtr Coherence::map_ahead(backend::Queue& queue, const Point& point, Position since) {
  if (is_settled()) return nullptr;
  const Timeline* const timeline = point.timeline.get();
  backend::EventPtr last;
  const Lock lock{mutex_};
  for (auto next = on_device_.begin(); next != on_device_.end();) {
    Region& region = **next++;
    if (last_use(region, timeline) <= since || !is_idle(region, timeline)) continue;
    map(region, queue, point);
    last = region.transfer;
  }
  return last;
}

bool Coherence::settle(Deadline deadline) {
  if (is_settled()) return true;
  // A map that was enqueued ahead fails with the command before it, and then takes a second attempt.
  return retry([&] {
    return std::ranges::all_of(start_arrivals(),
                               [&](const Arrival& one) { return finish_arrival(one, deadline); });
  });
}

std::vector<Coherence::Arrival> Coherence::start_arrivals() {
  std::vector<Arrival> arrivals;
  const Lock lock{mutex_};
  std::erase_if(blanket_uses_, [](const BlanketUse& use) { return use.point.is_reached(); });
  for (auto next = on_device_.begin(); next != on_device_.end();) {
    Region& region = **next++;
    if (is_idle(region)) map(region, *region.service.driver, {});
  }
  for (auto next = returning_.begin(); next != returning_.end();) {
    const RegionPtr region = *next++;
    if (!is_idle(*region)) continue;
    if (!std::exchange(region->is_lent, false)) {
      arrivals.push_back({region, region->transfer});
      continue;
    }
    region->transfer = nullptr;  // The copy was one of its uses, so it is over.
    move(*region, Place::host);
  }
  return arrivals;
}

bool Coherence::finish_arrival(const Arrival& arrival, Deadline deadline) {
  const auto conclude = [&](Place place) {
    const Lock lock{mutex_};
    Region& region = *arrival.region;
    if (region.transfer != arrival.event) return;  // Another thread has moved it on.
    region.transfer = nullptr;
    move(region, place);
  };
  try {
    if (!arrival.event->wait(deadline)) return false;
  } catch (const Error& error) {
    if (ends_command(error)) conclude(Place::device);
    throw;
  }
  conclude(Place::host);
  return true;
}

void Coherence::unmap(Region& region, backend::Queue& queue, const Point& point, std::string_view reason) {
  region.transfer =
      enqueue_transfer(region, point, ActivityKind::unmap, reason, [&](backend::EventPtr* done) {
        queue.unmap(region.base, {region.transfer_for(point.timeline.get()), done});
      });
  region.transfer_point = point;
  region.is_lent = false;
  region.uses.clear();  // The unmap is ordered after them all.
  move(region, Place::device);
  ++unmaps_;
}

void Coherence::map(Region& region, backend::Queue& queue, const Point& point) {
  const std::string_view reason =
      point.timeline != nullptr ? "a wait or a callback follows" : "a wait has covered its last use";
  region.transfer = enqueue_transfer(region, point, ActivityKind::map, reason, [&](backend::EventPtr* done) {
    queue.map(region.base, region.size, /*discard=*/false, {region.transfer_for(point.timeline.get()), done});
  });
  region.transfer_point = point;
  move(region, Place::returning);
}

Coherence::Regions& Coherence::regions_at(Place place) {
  if (place == Place::host) return on_host_;
  return place == Place::device ? on_device_ : returning_;
}

void Coherence::move(Region& region, Place place) {
  if (region.place == Place::host) ++abroad_;
  if (place == Place::host) --abroad_;
  Regions& target = regions_at(place);
  target.splice(target.end(), regions_at(region.place), region.entry);
  region.place = place;
}

/// Whether every command that may reach the region is known to be complete, but for those on `ignored`.
bool Coherence::is_idle(Region& region, const Timeline* ignored) const {
  return region.uses.pending(ignored) == nullptr &&
         std::ranges::all_of(blanket_uses_, [&](const BlanketUse& use) {
           return region.current_serial() >= use.horizon || use.point.timeline.get() == ignored ||
                  use.point.is_reached();
         });
}

Position Coherence::last_use(Region& region, const Timeline* timeline) const {
  Position last = region.uses.on(timeline);
  for (const BlanketUse& use : blanket_uses_) {
    if (use.point.timeline.get() == timeline && region.current_serial() < use.horizon)
      last = std::max(last, use.point.position);
  }
  return last;
}

Coherence::BlanketUse* Coherence::blanket_use(const Timeline* timeline) {
  for (BlanketUse& use : blanket_uses_) {
    if (use.point.timeline.get() == timeline) return &use;
  }
  return nullptr;
}

}  // namespace capstan::core
