#pragma once

#include "backends/level_zero/backlog.hpp"
#include "backends/level_zero/device.hpp"
#include "backends/level_zero/handles.hpp"
#include "backends/seam.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace capstan::backend::level_zero {

/// An asynchronous immediate command list. Where the driver has no in-order lists, a barrier parts each two
/// commands.
class Queue final : public backend::Queue {
 public:
  Queue(ze_context_handle_t context, Device& device, const QueueOptions& options,
        std::shared_ptr<EventPool> events);

  /// A list that others use too, and that may not be in order.
  Queue(OwnedList handle, const Device& device, bool is_profiling, std::shared_ptr<EventPool> events);

  ~Queue() override;

  [[nodiscard]] void* native() const noexcept override { return handle_.get(); }
  void adopt() noexcept override { handle_.get_deleter().is_borrowed = false; }
  void launch(backend::Kernel& kernel, const Sync& sync) override;
  void copy(void* destination, const void* source, std::size_t bytes, const Sync& sync) override;
  void copy_region(const RegionCopy& region, const Sync& sync) override;
  void fill(const Fill& fill, const Sync& sync) override;
  void prefetch(const void* pointer, std::size_t bytes, const Sync& sync) override;
  void map(void* pointer, std::size_t bytes, bool discard, const Sync& sync) override;
  void unmap(void* pointer, const Sync& sync) override;
  void marker(const Sync& sync) override;

  /// An immediate list has nothing to flush.
  void flush() override {}
  void tidy() noexcept override;
  void expose() noexcept override;

 private:
  /// Appends a command that starts when all before it have ended.
  template <class Function, class... Arguments>
  void append_in_order(const Entry<Function>& entry, const Sync& sync, Arguments... arguments);

  /// Calls a `zeCommandListAppend...` function: the list, then `arguments`, then the events of `sync`.
  template <class Function, class... Arguments>
  void append(const Entry<Function>& entry, const Sync& sync, Arguments... arguments);

  void copy_box(const RegionCopy& region, const Sync& sync);
  void part_from_earlier();
  std::shared_ptr<Event> hold_events(const Sync& sync);
  [[nodiscard]] bool drain() noexcept;

  OwnedList handle_;
  bool is_in_order_ = false;
  bool is_exposed_ = false;
  const bool can_synchronize_;
  bool needs_barrier_ = false;  ///< A command that is appended now could overtake an earlier one.
  const std::shared_ptr<EventPool> events_;
  const std::shared_ptr<WrappingClock> clock_;  ///< Null without profiling.
  const std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
  std::uint64_t appended_ = 0;
  std::size_t waits_since_signal_ = 0;
  std::vector<ze_event_handle_t> wait_list_;  ///< Kept for its capacity.
};

}  // namespace capstan::backend::level_zero
