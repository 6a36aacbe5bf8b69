#pragma once

#include "backends/seam.hpp"
#include "core/block.hpp"
#include "core/clock.hpp"
#include "core/lock.hpp"
#include "core/timeline.hpp"

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

namespace capstan::core {

/// A queue that only `Coherence` uses.
struct ServiceQueue {
  std::unique_ptr<backend::Queue> driver;
  std::shared_ptr<Track> track;
};

/// The regions that a command may reach.
struct Footprint {
  /// Adds the block's region, if there is a block and it has one.
  void add(const Block* block) {
    if (block != nullptr && block->region != nullptr) regions.push_back(block->region);
  }

  std::vector<RegionPtr> regions;
  std::uint64_t horizon = 0;  ///< If not 0, also every region that existed at `Coherence::take_horizon()`.
  bool may_stay_on_host =
      false;  ///< It is one region, which the command can as well copy while the host has it.

  [[nodiscard]] bool empty() const noexcept { return horizon == 0 && regions.empty(); }
};

/// Maps and unmaps a coarse-grain context's host-visible memory. On other contexts it has no regions, and
/// costs a load and a branch.
///
/// Only released commands come here: a queue holds a command with a footprint on the host for as long as it
/// is behind a host step. So every map, unmap and use that this class knows of ends without the host's help,
/// and making one queue wait for another's map can never tie it to that queue's callbacks.
class Coherence {
 public:
  /// Starts to track new memory, and waits until the host has it.
  RegionPtr track(void* base, std::size_t size, ServiceQueue& service, bool has_contents = false);

  /// Hands a region on to the next allocation at its place, whose predecessor's uses end at `freed_at`. The
  /// host has it after a wait for that point. False if that would take longer, and then the region must be
  /// untracked.
  bool renew(Region& region, const Point& freed_at);

  /// Stops tracking a region whose uses are complete, and leaves it unmapped. If a queue still has a map or
  /// unmap of it pending, does nothing and returns the point to try again at.
  std::optional<Point> untrack(const RegionPtr& region);

  [[nodiscard]] bool has_regions() const noexcept { return horizon_.load(std::memory_order_acquire) != 0; }

  /// For the footprint of a launch that may reach anything.
  [[nodiscard]] std::uint64_t take_horizon() noexcept {
    const std::uint64_t horizon = horizon_.load(std::memory_order_acquire);
    std::uint64_t taken = taken_horizon_.load(std::memory_order_relaxed);
    while (taken < horizon && !taken_horizon_.compare_exchange_weak(taken, horizon)) {
    }
    return horizon;
  }

  /// Whether the host has every region.
  [[nodiscard]] bool is_settled() const noexcept { return abroad_.load() == 0; }

  /// Gives the device a footprint, for the scope in which the command at `point` is enqueued.
  class Access {
   public:
    /// Enqueues the unmaps on `queue`, and adds other queues' unmaps to `waits`.
    Access(Coherence& coherence, const Footprint& footprint, backend::Queue& queue, const Point& point,
           std::vector<backend::EventPtr>& waits);

    /// Notes that the command has been enqueued. Without it, the next `settle` gives the memory back.
    void commit();

    /// Whether the footprint's region has been left with the host. Then the command's event goes to
    /// `commit_on_host`.
    [[nodiscard]] bool stays_on_host() const noexcept { return stays_on_host_; }
    void commit_on_host(backend::EventPtr done);

   private:
    Coherence& coherence_;
    const Footprint& footprint_;
    const Point& point_;
    Lock lock_;
    bool stays_on_host_ = false;
  };

  /// Saves a wait a second round trip: enqueues on `queue`, whose end is `point`, the maps of regions that
  /// only it uses and last used after `since`. Returns the last map's event, if there was any.
  backend::EventPtr map_ahead(backend::Queue& queue, const Point& point, Position since);

  /// Gives the host every region whose uses are known to be complete. False if that takes past the deadline.
  bool settle(Deadline deadline);

 private:
  friend struct Region;
  enum class Place { host, device, returning, gone };
  using Regions = std::list<RegionPtr>;

  /// A timeline's last launch that may reach anything. Kept once, so that such a launch costs O(1).
  struct BlanketUse {
    Point point;
    std::uint64_t horizon;
    std::uint64_t unmaps;  ///< `unmaps_` then. The timeline is ordered after all of those.
  };

  struct Arrival {
    RegionPtr region;
    backend::EventPtr event;
  };

  Regions& regions_at(Place place);
  void move(Region& region, Place place);
  void unmap(Region& region, backend::Queue& queue, const Point& point, std::string_view reason);
  void map(Region& region, backend::Queue& queue, const Point& point);
  [[nodiscard]] bool is_idle(Region& region, const Timeline* ignored = nullptr) const;
  [[nodiscard]] Position last_use(Region& region, const Timeline* timeline) const;
  BlanketUse* blanket_use(const Timeline* timeline);
  std::vector<Arrival> start_arrivals();
  bool finish_arrival(const Arrival& arrival, Deadline deadline);

  Mutex mutex_{Rank::coherence};
  Regions on_host_;
  Regions on_device_;
  Regions returning_;
  std::vector<BlanketUse> blanket_uses_;
  std::uint64_t next_serial_ = 1;
  std::uint64_t unmaps_ = 0;
  std::atomic<std::uint64_t> horizon_{0};        ///< `next_serial_`, or 0 while there are no regions.
  std::atomic<std::uint64_t> taken_horizon_{0};  ///< The highest that a launch has had.
  std::atomic<std::size_t> abroad_{0};           ///< Regions that the host does not have.
};

}  // namespace capstan::core
