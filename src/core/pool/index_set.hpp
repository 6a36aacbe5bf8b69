#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace capstan::core {

/// A set of numbers below a limit, as a tree of 64-bit words. Each operation takes a step for each level.
class IndexSet {
 public:
  explicit IndexSet(std::size_t limit) {
    do {
      limit = (limit + width - 1) / width;
      levels_.emplace_back(limit);
    } while (limit > 1);
  }

  void insert(std::size_t index) noexcept {
    for (std::vector<std::uint64_t>& level : levels_) {
      const std::uint64_t before = level[index / width];
      level[index / width] = before | bit(index);
      if (before != 0) return;
      index /= width;
    }
  }

  void erase(std::size_t index) noexcept {
    for (std::vector<std::uint64_t>& level : levels_) {
      level[index / width] &= ~bit(index);
      if (level[index / width] != 0) return;
      index /= width;
    }
  }

  /// The largest member up to `index`. There must be one.
  [[nodiscard]] std::size_t floor(std::size_t index) const noexcept {
    std::size_t level = 0;
    std::uint64_t word = 0;
    while ((word = levels_[level][index / width] & (2 * bit(index) - 1)) == 0) {
      index = index / width - 1;
      ++level;
    }
    index = index / width * width + highest(word);
    while (level-- > 0) index = index * width + highest(levels_[level][index]);
    return index;
  }

 private:
  static constexpr std::size_t width = 64;

  static constexpr std::uint64_t bit(std::size_t index) noexcept {
    return std::uint64_t{1} << (index % width);
  }
  static constexpr std::size_t highest(std::uint64_t word) noexcept {
    return width - 1 - static_cast<std::size_t>(std::countl_zero(word));
  }

  std::vector<std::vector<std::uint64_t>> levels_;
};

}  // namespace capstan::core
