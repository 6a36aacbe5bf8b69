#pragma once

#include "support/checks.hpp"

#include <capstan/capstan.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

namespace capstan::conformance {

/// The blocks that one pool has given out. Each is added after its allocation and removed before its free, so
/// with several threads the model never holds more than the pool. Thread-safe.
class PoolModel {
 public:
  explicit PoolModel(const USMPool& pool) : max_size_{pool.options().max_size} {}

  [[nodiscard]] bool is_capped() const { return max_size_ != PoolOptions::unlimited; }

  void add(std::span<const Word> words) {
    const std::lock_guard lock{mutex_};
    const auto next = ends_.lower_bound(words.data());
    const Word* end = words.data() + words.size();
    EXPECT_TRUE(next == ends_.end() || end <= next->first) << "two live blocks overlap";
    EXPECT_TRUE(next == ends_.begin() || std::prev(next)->second <= words.data())
        << "two live blocks overlap";
    ends_[words.data()] = end;
    used_ += words.size_bytes();
    peak_ = std::max(peak_, used_);
  }

  void remove(std::span<const Word> words) {
    const std::lock_guard lock{mutex_};
    ends_.erase(words.data());
    used_ -= words.size_bytes();
  }

  /// Checks what holds at any time. If no other thread has ever used the pool, the figures must be exact.
  void check(const USMPool& pool, bool exact) const {
    const std::lock_guard lock{mutex_};
    const PoolStats stats = pool.stats();
    EXPECT_GE(stats.used_bytes, used_);
    EXPECT_GE(stats.peak_used_bytes, peak_);
    EXPECT_GE(stats.reserved_bytes, stats.used_bytes);
    EXPECT_GE(stats.peak_reserved_bytes, stats.reserved_bytes);
    EXPECT_LE(stats.peak_reserved_bytes, max_size_);
    if (!exact) return;
    EXPECT_EQ(stats.used_bytes, used_);
    EXPECT_EQ(stats.peak_used_bytes, peak_);
  }

 private:
  const std::size_t max_size_;
  mutable std::mutex mutex_;
  std::map<const Word*, const Word*> ends_;  ///< By the start of each block.
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace capstan::conformance
