#pragma once

#include "core/trace/clock_offset.hpp"
#include "core/trace/track.hpp"

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace capstan::core {

class Hardware;

/// Turns the entries that the driver has finished into activities. Not thread-safe.
class Resolver {
 public:
  /// Moves up to `most` of the track's first entries from `pending` to `resolved`, and returns how many.
  std::size_t resolve(Track& track, std::size_t most);

  /// The same, but only if they are all over, which takes one question to the driver.
  std::size_t resolve_together(Track& track, std::size_t most);

 private:
  struct Reading {
    std::optional<EventTimes> times;
    bool has_failed = false;
  };

  std::size_t take(Track& track, std::span<TrackEntry> entries);
  static Reading read(const TrackEntry& entry, const Track& track);
  Activity describe(const TrackEntry& entry, const Reading& reading, Track& track, const ClockOffset& offset,
                    Activity::Time seen);
  ClockOffset& offset_of(const Track& track);

  std::unordered_map<const Hardware*, ClockOffset> offsets_;
  std::vector<Reading> readings_;
};

}  // namespace capstan::core
