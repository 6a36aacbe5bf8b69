#pragma once

#include "core/pool/chunk.hpp"

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace capstan::core {

/// Owns a heap's chunk records, and finds one by its start in O(1). Records are recycled, so that a warm heap
/// allocates nothing.
class ChunkTable {
 public:
  /// Makes sure that the next two `add`s cannot fail.
  void prepare() {
    if (spare_ == nullptr || spare_->next_in_bucket == nullptr) [[unlikely]]
      grow();
  }

  /// A record whose fields, but for `start` and a null `block`, are left over.
  Chunk& add(Address start) noexcept {
    Chunk& chunk = *std::exchange(spare_, spare_->next_in_bucket);
    chunk.start = start;
    chunk.next_in_bucket = std::exchange(buckets_[bucket_of(start)], &chunk);
    return chunk;
  }

  void erase(Chunk& chunk) noexcept {
    Chunk** link = &buckets_[bucket_of(chunk.start)];
    while (*link != &chunk) link = &(*link)->next_in_bucket;
    *link = chunk.next_in_bucket;
    chunk.block.reset();
    chunk.next_in_bucket = std::exchange(spare_, &chunk);
  }

  [[nodiscard]] Chunk* find(Address start) const noexcept {
    Chunk* chunk = buckets_[bucket_of(start)];
    while (chunk != nullptr && chunk->start != start) chunk = chunk->next_in_bucket;
    return chunk;
  }

 private:
  static constexpr unsigned first_bits = 4;

  /// Fibonacci hashing.
  [[nodiscard]] std::size_t bucket_of(Address start) const noexcept {
    return (start / granule * std::uint64_t{0x9E3779B97F4A7C15}) >> shift_;
  }

  [[gnu::noinline]] void grow() {
    for (int count = 0; count < 8; ++count) {
      Chunk& chunk = records_.emplace_back();
      chunk.next_in_bucket = std::exchange(spare_, &chunk);
    }
    if (2 * records_.size() <= buckets_.size()) return;
    const std::vector<Chunk*> old = std::exchange(buckets_, std::vector<Chunk*>(2 * buckets_.size()));
    --shift_;
    for (Chunk* next : old) {
      while (Chunk* const chunk = next) {
        next = std::exchange(chunk->next_in_bucket, buckets_[bucket_of(chunk->start)]);
        buckets_[bucket_of(chunk->start)] = chunk;
      }
    }
  }

  std::vector<Chunk*> buckets_ = std::vector<Chunk*>(std::size_t{1} << first_bits);
  unsigned shift_ = 64 - first_bits;
  Chunk* spare_ = nullptr;
  std::deque<Chunk> records_;
};

}  // namespace capstan::core
