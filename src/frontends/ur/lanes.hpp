#pragma once

#include <capstan/queue.hpp>

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace capstan::ur {

/// Where a command was put.
struct Place {
  const capstan::Queue* lane = nullptr;
  std::uint64_t number = 0;  ///< Among the commands of that lane. Zero where there is no choice of lanes.
};

/// The in-order queues behind one UR queue. Thread-safe.
///
/// An in-order queue has one. An out-of-order queue spreads independent commands over a few, where the device
/// gains by that, and keeps a chain of commands on one. A command that may stall, since it waits for a native
/// event, goes to a side lane so that it holds up no other; there are up to `most_side_lanes`.
class Lanes {
 public:
  static constexpr std::size_t most_side_lanes = 16;

  Lanes(const capstan::Queue& first, bool is_out_of_order);

  /// The lane for a command. `find_dependency` takes a predicate, and gives the place of the first of the
  /// command's dependencies that satisfies it, or null.
  template <class Find>
  [[nodiscard]] Place choose(bool may_stall, const Find& find_dependency) {
    if (!is_out_of_order_ || (width_ == 1 && !may_stall)) return {first_};
    const std::lock_guard lock{mutex_};
    const Place* const followed =
        find_dependency([&](const Place& place) { return is_latest(place, may_stall); });
    return take(followed, may_stall);
  }

  /// Whether a command that waits for all earlier ones may stall.
  [[nodiscard]] bool has_side_lanes() const noexcept {
    return has_side_lanes_.load(std::memory_order_relaxed);
  }

  /// Adds what a command on `lane` must wait for to come after every earlier command.
  void add_ends(const capstan::Queue& lane, std::vector<capstan::Event>& after);

  /// Notes the event of a command that may stall, by which its lane is known to be idle again.
  void note_end(const capstan::Queue& lane, const capstan::Event& done);

  /// Makes all later commands wait for `barrier`.
  void hold_behind(const capstan::Event& barrier);

  /// From now on there is one lane, which comes after all earlier commands.
  [[nodiscard]] const capstan::Queue& merge();

  [[nodiscard]] bool is_out_of_order() const noexcept { return is_out_of_order_; }

  void flush();
  [[nodiscard]] bool query();

  /// Finishes all lanes, then throws the first failure.
  void finish();

  /// For the one lane of an imported queue: finishes it and lets go of it. Any later use throws.
  void close();

  /// Held from choosing a lane through the submission, by barriers and by commands that may stall. So no two
  /// take the same idle lane, and each barrier comes after the one before.
  [[nodiscard]] std::mutex& choice_mutex() noexcept { return choice_mutex_; }

 private:
  struct Lane {
    capstan::Queue queue;
    bool is_side;
    std::uint64_t count = 0;
    std::optional<capstan::Event> last{};  ///< Of a side lane.
  };

  // These need `mutex_`.
  [[nodiscard]] bool is_latest(const Place& place, bool on_side) const;
  Place take(const Place* followed, bool on_side);
  Lane& next_lane(bool on_side);

  [[nodiscard]] std::vector<const capstan::Queue*> all();

  std::atomic<bool> is_out_of_order_;
  const std::size_t width_;  ///< The most lanes for commands that do not stall.
  std::atomic<bool> has_side_lanes_{false};
  std::atomic<bool> has_several_{false};
  std::atomic<bool> is_closed_{false};

  std::mutex choice_mutex_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;  ///< None is ever removed or moved.
  const capstan::Queue* const first_;
  std::size_t turn_ = 0;
  std::optional<capstan::Event> barrier_;  ///< The latest, for lanes that are made later.
};

}  // namespace capstan::ur
