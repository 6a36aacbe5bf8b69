#include "lanes.hpp"

#include <algorithm>
#include <exception>

namespace capstan::ur {
namespace {

/// A kernel takes all of a CPU anyway. On a coarse-grain device, a wait on one lane would not bring back the
/// memory that a launch on another may reach.
std::size_t lanes_worth_having(const capstan::Device& device) {
  constexpr std::size_t on_a_gpu = 4;
  const bool is_coarse = device.capabilities().memory_model == MemoryModel::coarse_grain_svm;
  return device.properties().type == DeviceType::cpu || is_coarse ? 1 : on_a_gpu;
}

}  // namespace

Lanes::Lanes(const capstan::Queue& first, bool is_out_of_order)
    : is_out_of_order_{is_out_of_order},
      width_{lanes_worth_having(first.device())},
      lanes_{{first, false}},
      first_{&lanes_.front().queue} {}

bool Lanes::is_latest(const Place& place, bool on_side) const {
  return std::ranges::any_of(lanes_, [&](const Lane& lane) {
    return &lane.queue == place.lane && lane.count == place.number && lane.is_side == on_side;
  });
}

Place Lanes::take(const Place* followed, bool on_side) {
  if (!is_out_of_order_) return {first_};  // It has just been merged.
  Lane& lane = followed != nullptr
                   ? *std::ranges::find(lanes_, followed->lane, [](const Lane& one) { return &one.queue; })
                   : next_lane(on_side);
  return {&lane.queue, ++lane.count};
}

Lanes::Lane& Lanes::next_lane(bool on_side) {
  // Side lanes are taken as they are needed, and the others in turn.
  const std::size_t wanted = on_side ? most_side_lanes - 1 : turn_++ % width_;
  std::size_t index = 0;
  for (Lane& lane : lanes_) {
    if (lane.is_side == on_side && (index++ == wanted || (on_side && (!lane.last || lane.last->has_ended()))))
      return lane;
  }
  const capstan::Queue made{first_->device(), {*first_->priority(), first_->is_profiling()}};
  if (barrier_ && !barrier_->has_ended()) made.wait(*barrier_);
  Lane& lane = lanes_.emplace_back(Lane{made, on_side});
  has_several_ = true;
  if (on_side) has_side_lanes_ = true;
  return lane;
}

std::vector<const capstan::Queue*> Lanes::all() {
  std::vector<const capstan::Queue*> queues;
  const std::lock_guard lock{mutex_};
  queues.reserve(lanes_.size());
  for (const Lane& lane : lanes_) queues.push_back(&lane.queue);
  return queues;
}

void Lanes::add_ends(const capstan::Queue& lane, std::vector<capstan::Event>& after) {
  if (!has_several_) return;
  for (const capstan::Queue* other : all()) {
    if (other != &lane) after.push_back(other->record());
  }
}

void Lanes::note_end(const capstan::Queue& lane, const capstan::Event& done) {
  const std::lock_guard lock{mutex_};
  for (Lane& one : lanes_) {
    if (&one.queue == &lane && one.is_side) one.last = done;
  }
}

void Lanes::hold_behind(const capstan::Event& barrier) {
  const std::lock_guard lock{mutex_};
  barrier_ = barrier;
  for (const Lane& lane : lanes_) lane.queue.wait(barrier);
}

const capstan::Queue& Lanes::merge() {
  const std::lock_guard lock{mutex_};
  if (!is_out_of_order_) return *first_;
  for (const Lane& lane : lanes_) {
    if (&lane.queue != first_) first_->wait(lane.queue.record());
  }
  is_out_of_order_ = false;
  return *first_;
}

void Lanes::flush() {
  if (!has_several_) return first_->flush();
  for (const capstan::Queue* lane : all()) lane->flush();
}

bool Lanes::query() {
  if (!has_several_) return first_->query();
  flush();
  return std::ranges::all_of(all(), &capstan::Queue::query);
}

void Lanes::close() {
  if (is_closed_.exchange(true)) return;
  const capstan::Queue last = std::move(lanes_.front().queue);
  last.finish();
}

void Lanes::finish() {
  if (width_ != 1 && is_out_of_order_) {
    const std::lock_guard lock{mutex_};
    turn_ = 0;  // So a client that waits after each command stays on one lane.
  }
  if (!has_several_) return first_->finish();
  flush();
  std::exception_ptr first_failure;
  for (const capstan::Queue* lane : all()) {
    try {
      lane->finish();
    } catch (const Error&) {
      if (first_failure == nullptr) first_failure = std::current_exception();
    }
  }
  if (first_failure != nullptr) std::rethrow_exception(first_failure);
}

}  // namespace capstan::ur
