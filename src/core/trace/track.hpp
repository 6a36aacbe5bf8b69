#pragma once

#include "backends/seam.hpp"

#include <capstan/activity.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace capstan::core {

class Device;
struct Track;

/// What a trace says of a command. The views last as long as the process. With no name, it gets no record.
struct Label {
  ActivityKind kind = ActivityKind::launch;
  std::string_view name{};
  std::size_t bytes = 0;
  std::string_view reason{};
};

/// A command, or a wait for another queue, that is in the driver. It holds the driver's events itself, so
/// nothing that the user does with an `Event` changes it, and no backend recycles one before its times are
/// read.
struct TrackEntry {
  Label label;
  Activity::Time submitted;
  backend::EventPtr end;
  backend::EventPtr start{};
  std::shared_ptr<Track> source{};  ///< Set for a wait, whose `end` is of that track.
};

/// One driver queue, whose commands end in order.
struct Track {
  /// Capstan's own queues on a device share an id.
  Track(Device& owner, bool has_times, bool is_capstans);

  Device& device;                      ///< Valid while the queue exists, or while the track is pinned.
  const std::string_view device_name;  ///< Lasts as long as the process.
  const std::uint64_t id;
  const bool is_timed;
  const bool is_own;

  // Under the tracer's lock.
  std::vector<TrackEntry> inbox;
  std::atomic<bool> is_inbox_full{false};  ///< Also read without it.
  std::shared_ptr<Device> pin;             ///< Set while it has entries, so that their context outlasts them.

  // Under the resolver's lock.
  std::vector<TrackEntry> pending;
  std::size_t first_pending = 0;
  Activity::Time last_end{};
  std::vector<Activity> resolved;
  bool is_assisted = false;  ///< A submitter has kept up with it since the last round.
};

}  // namespace capstan::core
