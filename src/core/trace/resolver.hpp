#pragma once

#include "core/trace/clock_offset.hpp"
#include "core/trace/track.hpp"

#include <optional>
#include <unordered_map>
#include <vector>

namespace capstan::core {

class Hardware;

/// Turns the entries that the driver has finished into activities. Not thread-safe.
class Resolver {
 public:
  /// Appends the activities of up to `most` of the track's first entries, and returns how many entries that
  /// took.
  std::size_t resolve(Track& track, std::size_t most, std::vector<Activity>& activities);

 private:
  struct Reading {
    std::optional<EventTimes> times;
    bool has_failed = false;
  };

  static Reading read(const TrackEntry& entry, const Track& track);
  Activity describe(const TrackEntry& entry, const Reading& reading, Track& track, Activity::Time seen);
  ClockOffset& offset_of(const Track& track);

  std::unordered_map<const Hardware*, ClockOffset> offsets_;
  std::vector<Reading> readings_;
};

}  // namespace capstan::core
