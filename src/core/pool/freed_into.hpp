#pragma once

#include "core/lock.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace capstan::core {

class Pool;
class Timeline;

/// Comes after every free.
inline constexpr std::uint64_t every_finish = ~std::uint64_t{0};

/// The pools that one queue has freed into, so that its clean-up visits all of those and no other.
class FreedInto {
 public:
  /// False if the queue has been released, and will clean up no more.
  [[nodiscard]] bool add(Pool& pool, const std::weak_ptr<Pool>& owner);
  void remove(const Pool& pool) noexcept;

  /// How many finishes have begun. A free notes this, and so is left alone by those.
  [[nodiscard]] std::uint64_t finishes() const noexcept { return finishes_.load(std::memory_order_acquire); }

  /// Gives the argument for `clean_up`, which follows the wait.
  std::uint64_t begin_finish() noexcept { return ++finishes_; }

  /// Has every pool take back the complete frees that came before that finish.
  void clean_up(const Timeline& timeline, std::uint64_t finish);

  /// `clean_up` for the pools that only their pending frees keep alive.
  void clean_up_dropped(const Timeline& timeline);

  /// The last clean-up, for a queue whose work is over.
  void close(const Timeline& timeline);

  /// Returns when no other thread is in `close`.
  void wait_for_close();

 private:
  struct Entry {
    const Pool* pool;
    std::weak_ptr<Pool> owner;
  };

  std::atomic<std::uint64_t> finishes_{0};
  Mutex mutex_;
  std::vector<Entry> entries_;
  bool is_closed_ = false;
  std::atomic<bool> is_closing_{false};
};

}  // namespace capstan::core
