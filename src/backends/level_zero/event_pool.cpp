#include "backends/level_zero/event_pool.hpp"

#include "backends/teardown.hpp"

#include <algorithm>

namespace capstan::backend::level_zero {

ze_event_handle_t EventPool::borrow() {
  ze_event_handle_t event = nullptr;
  {
    const std::lock_guard lock{mutex_};
    if (idle_.empty()) return make_event();
    event = idle_.back();
    idle_.pop_back();
  }
  if (const ze_result_t code = api.zeEventHostReset.unchecked(event); code != ZE_RESULT_SUCCESS) {
    give_back(event);
    fail(api.zeEventHostReset.name, code);
  }
  return event;
}

void EventPool::give_back(ze_event_handle_t event) noexcept {
  // A queue that halted at exit is dropped with commands that still wait for its gates.
  if (exiting.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock{mutex_};
  idle_.push_back(event);
}

ze_event_handle_t EventPool::make_event() {
  if (next_index_ == last_pool_size_) {
    constexpr std::uint32_t smallest = 32;
    constexpr std::uint32_t largest = 4096;
    auto pool = blank<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    pool.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    if (is_timed_) pool.flags |= ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    pool.count = std::clamp(2 * last_pool_size_, smallest, largest);
    events_.reserve(events_.size() + pool.count);
    idle_.reserve(events_.capacity());
    pools_.push_back(create<OwnedEventPool>(api.zeEventPoolCreate, context_.get(), &pool,
                                            static_cast<std::uint32_t>(devices_.size()), devices_.data()));
    last_pool_size_ = pool.count;
    next_index_ = 0;
  }
  auto event = blank<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  event.index = next_index_;
  // Any event may be the one after which the host, or another device, reads results or has written inputs.
  event.signal = event.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  events_.push_back(create<OwnedEvent>(api.zeEventCreate, pools_.back().get(), &event));
  ++next_index_;
  return events_.back().get();
}

}  // namespace capstan::backend::level_zero
