#pragma once

#include "backends/level_zero/handles.hpp"

#include <cstdint>
#include <mutex>
#include <vector>

namespace capstan::backend::level_zero {

/// Lends events that the host and all devices of a context can signal and wait for. It grows by driver pools
/// of doubling size, and keeps its events until it is destroyed. Thread-safe.
class EventPool {
 public:
  EventPool(SharedContext context, std::vector<ze_device_handle_t> devices, bool is_timed) noexcept
      : context_{std::move(context)}, devices_{std::move(devices)}, is_timed_{is_timed} {}

  /// An event that is not signalled.
  ze_event_handle_t borrow();

  /// Takes back an event that no command signals or waits for any more.
  void give_back(ze_event_handle_t event) noexcept;

 private:
  ze_event_handle_t make_event();

  // In order of destruction from the last.
  const SharedContext context_;
  std::vector<ze_device_handle_t> devices_;
  const bool is_timed_;
  std::mutex mutex_;
  std::vector<OwnedEventPool> pools_;
  std::vector<OwnedEvent> events_;
  std::vector<ze_event_handle_t> idle_;  ///< Has room for all of `events_`. They are reset when lent again.
  std::uint32_t last_pool_size_ = 0;
  std::uint32_t next_index_ = 0;  ///< In the last pool.
};

}  // namespace capstan::backend::level_zero
