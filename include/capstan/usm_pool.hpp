#pragma once

#include <capstan/allocation.hpp>
#include <capstan/detail/api.hpp>
#include <capstan/detail/handle.hpp>
#include <capstan/device.hpp>
#include <capstan/queue.hpp>

#include <cstddef>
#include <limits>

namespace capstan {

/// How to make a pool.
struct PoolOptions {
  MemoryKind kind = MemoryKind::device;
  /// When a queue finishes, unused slabs go back to the driver until no more than this is reserved.
  std::size_t release_threshold = std::numeric_limits<std::size_t>::max();
};

/// What a pool holds.
struct PoolStats {
  std::size_t reserved_bytes = 0;  ///< In slabs taken from the driver.
  std::size_t used_bytes = 0;      ///< Asked for and not yet freed.
};

/// Carves allocations of one kind out of a few large driver allocations. A pool lasts until its last
/// allocation has been freed, even if its handles are dropped first.
class CAPSTAN_API USMPool : public detail::Handle<core::Pool> {
 public:
  explicit USMPool(const Device& device, const PoolOptions& options = {});

  [[nodiscard]] Device device() const;
  [[nodiscard]] MemoryKind kind() const;
  [[nodiscard]] PoolStats stats() const;

  /// Allocates `count` elements that any queue, and for host and shared memory the host, may use at once.
  /// `alignment` is a power of two; `default_alignment` always holds. Zero elements give null.
  template <Storable T>
  [[nodiscard]] T* allocate(std::size_t count, std::size_t alignment = 0) const {
    return static_cast<T*>(allocate_bytes(bytes_of<T>(count), detail::alignment_for<T>(alignment)));
  }

  /// Allocates in queue order: the memory is for what is ordered after this point of `queue`.
  template <Storable T>
  [[nodiscard]] T* allocate(std::size_t count, const Queue& queue, std::size_t alignment = 0) const {
    return static_cast<T*>(allocate_bytes(bytes_of<T>(count), queue, detail::alignment_for<T>(alignment)));
  }

  /// The two `allocate`s, in bytes.
  [[nodiscard]] void* allocate_bytes(std::size_t bytes, std::size_t alignment = 0) const;
  [[nodiscard]] void* allocate_bytes(std::size_t bytes, const Queue& queue, std::size_t alignment = 0) const;

  /// As `deallocate`, for memory of this pool.
  void free(void* pointer) const;

  /// Frees in queue order: every use of the memory must be ordered before this point of `queue`.
  void free(void* pointer, const Queue& queue) const;

  /// Gives unused slabs back to the driver until no more than `keep_bytes` is reserved.
  void trim(std::size_t keep_bytes = 0) const;

 private:
  friend struct detail::Access;
  using Handle::Handle;

  template <class T>
  static std::size_t bytes_of(std::size_t count) {
    return detail::byte_count("USMPool::allocate", count, sizeof(T));
  }
};

}  // namespace capstan
