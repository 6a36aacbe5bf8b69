#include "core/trace/resolver.hpp"

#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/retry.hpp"
#include "core/trace/trace.hpp"

#include <algorithm>
#include <span>

namespace capstan::core {
namespace {

bool is_over(const TrackEntry& entry) noexcept {
  try {
    return entry.end->wait(backend::at_once);
  } catch (const Error& error) {
    return ends_command(error);
  }
}

/// How many entries are over, by bisection, since a queue's commands end in order. A wait says nothing of the
/// commands before it, so it is asked only together with the nearest of them.
std::size_t count_over(std::span<const TrackEntry> entries) {
  const auto are_over_through = [&](std::size_t index) {
    for (;; --index) {
      if (!is_over(entries[index])) return false;
      if (index == 0 || entries[index].source == nullptr) return true;
    }
  };
  if (entries.empty() || are_over_through(entries.size() - 1)) return entries.size();
  std::size_t low = 0;
  for (std::size_t high = entries.size() - 1; low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (are_over_through(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace

std::size_t Resolver::resolve(Track& track, std::size_t most, std::vector<Activity>& activities) {
  std::span<TrackEntry> entries = std::span{track.pending}.subspan(track.first_pending);
  entries = entries.first(std::min(entries.size(), most));
  entries = entries.first(count_over(entries));
  // An inserted unmap may have overtaken a wait.
  const auto is_open_wait = [](const TrackEntry& entry) {
    return entry.source != nullptr && !is_over(entry);
  };
  entries = {entries.begin(), std::ranges::find_if(entries, is_open_wait)};
  const Activity::Time seen = trace_now();

  // All bounds are taken in before any time is converted.
  readings_.clear();
  ClockOffset& offset = offset_of(track);
  for (const TrackEntry& entry : entries) {
    const Reading& reading =
        readings_.emplace_back(read(entry, entry.source != nullptr ? *entry.source : track));
    if (reading.times && entry.source == nullptr) offset.observe(*reading.times, entry.submitted, seen);
  }
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (!entries[index].label.name.empty())
      activities.push_back(describe(entries[index], readings_[index], track, seen));
    entries[index] = {};
  }

  track.first_pending += entries.size();
  if (2 * track.first_pending >= track.pending.size()) {
    track.pending.erase(track.pending.begin(),
                        track.pending.begin() + static_cast<std::ptrdiff_t>(track.first_pending));
    track.first_pending = 0;
  }
  return entries.size();
}

Resolver::Reading Resolver::read(const TrackEntry& entry, const Track& track) {
  const auto read_times = [&] {
    EventTimes times = entry.end->times();
    if (entry.start != nullptr) times.start = entry.start->times().start;
    return times;
  };
  try {
    if (track.is_timed) return {read_times()};
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the wait below tells why.
  }
  try {
    // Some drivers give times only after a wait for this very event.
    if (!retry([&] { return entry.end->wait(backend::at_once); }) || !track.is_timed) return {};
    return {retry(read_times)};
  } catch (const Error& error) {
    return {std::nullopt, ends_command(error)};
  }
}

Activity Resolver::describe(const TrackEntry& entry, const Reading& reading, Track& track,
                            Activity::Time seen) {
  Activity activity{.kind = entry.label.kind,
                    .name = entry.label.name,
                    .reason = entry.label.reason,
                    .device = track.device_name,
                    .queue = track.id,
                    .is_own_queue = track.is_own,
                    .submitted = entry.submitted,
                    .start = seen,
                    .end = seen,
                    .is_timed = reading.times.has_value(),
                    .has_failed = reading.has_failed,
                    .bytes = entry.label.bytes};
  if (entry.source != nullptr) {
    activity.source_queue = entry.source->id;
    const ClockOffset& offset = offset_of(*entry.source);
    activity.is_timed = activity.is_timed && offset.is_known();
    if (!activity.is_timed) return activity;
    activity.start = offset.to_host(reading.times->end);
    activity.end = track.last_end = std::max({activity.start, entry.submitted, track.last_end});
  } else if (reading.times) {
    // The offset moves a little, and must not make commands overlap.
    activity.start = std::max(offset_of(track).to_host(reading.times->start), track.last_end);
    activity.end = track.last_end = activity.start + std::max(reading.times->end - reading.times->start, {});
  }
  return activity;
}

ClockOffset& Resolver::offset_of(const Track& track) { return offsets_[&track.device.hardware().root()]; }

}  // namespace capstan::core
