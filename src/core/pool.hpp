#pragma once

#include "core/address_map.hpp"
#include "core/block.hpp"
#include "core/clock.hpp"
#include "core/heap.hpp"
#include "core/lock.hpp"
#include "core/slab.hpp"

#include <capstan/usm_pool.hpp>

#include <map>
#include <memory>
#include <optional>

namespace capstan::core {

class Device;

/// Throws `Errc::invalid_argument` for a value that is no enumerator.
void check_kind(MemoryKind kind);

/// Carves blocks of one kind out of slabs that grow geometrically. A freed block returns to the heap once the
/// work that may use it is known to be complete.
class Pool {
 public:
  /// A pool that owns its device.
  static std::shared_ptr<Pool> make(std::shared_ptr<Device> device, const PoolOptions& options);

  /// A pool that its device owns.
  static std::unique_ptr<Pool> make_default(Device& device, MemoryKind kind);

  ~Pool();

  [[nodiscard]] Device& device() const noexcept { return device_; }
  [[nodiscard]] const PoolOptions& options() const noexcept { return options_; }
  [[nodiscard]] PoolStats stats() const;

  void* allocate(std::size_t bytes, std::size_t alignment);

  /// Frees `pointer`, which must be `pool`'s if that is given. Its uses are all before `after`, or by default
  /// before everything submitted to its context so far.
  static void free(const void* pointer, const Pool* pool, const std::optional<Point>& after = std::nullopt);

  /// Returns unused slabs until no more than `keep_bytes` is reserved.
  void trim(std::size_t keep_bytes);

 private:
  Pool(Device& device, const PoolOptions& options) noexcept : device_{device}, options_{options} {}
  void introduce(const std::shared_ptr<Pool>& self);

  BlockPtr find_room(std::size_t bytes, std::size_t alignment);
  BlockPtr take(std::size_t bytes, std::size_t alignment, std::unique_ptr<Slab> addition = nullptr);
  BlockPtr grow(std::size_t bytes, std::size_t alignment);
  void recycle_after(Clock clock, BlockPtr block);
  void recycle(const BlockPtr& block);

  std::shared_ptr<Device> owned_device_;
  Device& device_;
  const PoolOptions options_;
  std::weak_ptr<Pool> self_;

  mutable Mutex mutex_;
  Heap heap_;
  std::map<Address, std::unique_ptr<Slab>> slabs_;
  PoolStats stats_;
  bool awaits_trim_ = false;
};

}  // namespace capstan::core
