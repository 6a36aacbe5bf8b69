#pragma once

#include "entry.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace capstan::hip {

/// Shared by the tables, so that one type's handle is never valid as another's.
inline std::uintptr_t next_serial() noexcept {
  static constinit std::atomic<std::uintptr_t> last{0};
  return ++last;
}

/// Owns the objects behind one type of handle. A handle is a slot's index with a number that is never used
/// again, so a stale or wild one is recognised without being dereferenced. Finding takes no lock; as in HIP,
/// an object must not be destroyed during another call that uses it.
template <class Handle, class Object>
class HandleTable {
 public:
  /// The table is never destroyed, since static destructors use handles.
  static HandleTable& get() {
    static auto* const table = new HandleTable;
    return *table;
  }

  Handle add(std::unique_ptr<Object> object) {
    const std::lock_guard lock{mutex_};
    if (vacant_.empty()) grow();
    const std::uintptr_t index = vacant_.back();
    vacant_.pop_back();
    const std::uintptr_t value = (next_serial() << index_bits) | index;
    slot_at(index)->object = std::move(object);
    slot_at(index)->value.store(value, std::memory_order_release);
    return reinterpret_cast<Handle>(value);  // NOLINT(performance-no-int-to-ptr)
  }

  /// Null unless the handle is live.
  [[nodiscard]] Object* find(Handle handle) const noexcept {
    const auto value = reinterpret_cast<std::uintptr_t>(handle);
    const Slot* const slot = slot_at(value & index_mask);
    const bool is_live =
        value != 0 && slot != nullptr && slot->value.load(std::memory_order_acquire) == value;
    return is_live ? slot->object.get() : nullptr;
  }

  /// Destroys the object. False unless the handle was live.
  bool remove(Handle handle) noexcept {
    std::unique_ptr<Object> removed;  // Destroyed after the lock.
    const std::lock_guard lock{mutex_};
    if (find(handle) == nullptr) return false;
    removed = vacate(reinterpret_cast<std::uintptr_t>(handle) & index_mask);
    return true;
  }

  template <class Predicate>
  void remove_if(const Predicate& predicate) {
    std::vector<std::unique_ptr<Object>> removed;
    const std::lock_guard lock{mutex_};
    for (std::uintptr_t index = 0; index < size_; ++index) {
      const Object* const object = slot_at(index)->object.get();
      if (object != nullptr && predicate(*object)) removed.push_back(vacate(index));
    }
  }

  template <class Function>
  void for_each(const Function& function) {
    const std::lock_guard lock{mutex_};
    for (std::uintptr_t index = 0; index < size_; ++index) {
      if (Object* const object = slot_at(index)->object.get()) function(*object);
    }
  }

 private:
  static constexpr unsigned index_bits = 24;
  static constexpr std::uintptr_t index_mask = (std::uintptr_t{1} << index_bits) - 1;
  static constexpr std::uintptr_t chunk_size = 4096;

  struct Slot {
    std::atomic<std::uintptr_t> value{0};
    std::unique_ptr<Object> object;
  };

  [[nodiscard]] Slot* slot_at(std::uintptr_t index) const noexcept {
    Slot* const chunk = chunks_[index / chunk_size].load(std::memory_order_acquire);
    return chunk != nullptr ? chunk + (index % chunk_size) : nullptr;
  }

  void grow() {
    require(size_ <= index_mask, hipErrorOutOfMemory, "there are too many handles");
    vacant_.reserve(size_ + chunk_size);  // So that `vacate` cannot fail.
    chunks_[size_ / chunk_size].store(new Slot[chunk_size], std::memory_order_release);
    for (std::uintptr_t offset = chunk_size; offset-- > 0;) vacant_.push_back(size_ + offset);
    size_ += chunk_size;
  }

  std::unique_ptr<Object> vacate(std::uintptr_t index) noexcept {
    slot_at(index)->value.store(0, std::memory_order_relaxed);
    vacant_.push_back(index);
    return std::move(slot_at(index)->object);
  }

  std::array<std::atomic<Slot*>, (index_mask + 1) / chunk_size> chunks_{};
  std::mutex mutex_;
  std::uintptr_t size_ = 0;
  std::vector<std::uintptr_t> vacant_;
};

}  // namespace capstan::hip
