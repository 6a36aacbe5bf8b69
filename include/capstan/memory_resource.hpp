#pragma once

#include <capstan/detail/api.hpp>
#include <capstan/usm_pool.hpp>

#include <cstddef>
#include <memory_resource>

namespace capstan {

/// Puts `std::pmr` containers in a pool of host or shared memory, where kernels can reach them. It allocates
/// as `USMPool::allocate` without a queue, and frees as `deallocate`, so a container may go while work is in
/// flight. A container touches its elements on the host, so the rule of `MemoryKind` applies to it.
/// Thread-safe.
class CAPSTAN_API MemoryResource final : public std::pmr::memory_resource {
 public:
  /// Throws `Errc::invalid_argument` for a pool of device memory.
  explicit MemoryResource(USMPool pool);

  /// The pool that it allocates from.
  [[nodiscard]] const USMPool& pool() const noexcept { return pool_; }

 private:
  /// Without room, throws a `std::bad_alloc` whose `what()` is the message of `Errc::out_of_memory`.
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* pointer, std::size_t bytes, std::size_t alignment) override;

  /// Resources over one pool are equal.
  [[nodiscard]] bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override;

  USMPool pool_;
};

}  // namespace capstan
