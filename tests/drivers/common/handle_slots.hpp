#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace capstan::sim {

/// What handles point at. A loader reads a slot before the driver can check the handle, so none is ever freed
/// or used again. They lie outside the heap, where tests would take them for a leak.
class HandleSlots {
 public:
  void* add(const void* contents) {
    if (next_ == end_) {
      constexpr std::size_t count = std::size_t{1} << 17U;
      void* block =
          mmap(nullptr, count * sizeof(void*), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (block == MAP_FAILED) throw std::bad_alloc{};
      next_ = static_cast<const void**>(block);
      end_ = next_ + count;
    }
    *next_ = contents;
    return static_cast<void*>(next_++);
  }

 private:
  const void** next_ = nullptr;
  const void** end_ = nullptr;
};

}  // namespace capstan::sim
