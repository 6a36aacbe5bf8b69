#pragma once

#include "cases/workload.hpp"

#include <cstddef>
#include <span>

namespace capstan::bench {

/// The host's part of the application loop, on arrays that the side owns.
///
/// A step uploads `input`, runs `scramble` and then `blend` of bulk.cl, downloads the result to `output`, and
/// calls `advance`. Each step's input depends on the result before it, so no two steps can overlap.
class AppState {
 public:
  /// Writes both arrays. They have one size, a multiple of 256 words.
  AppState(std::span<Word> input, std::span<Word> output);

  [[nodiscard]] const Word* input() const { return input_.data(); }
  [[nodiscard]] Word* output() const { return output_.data(); }
  [[nodiscard]] std::size_t words() const { return input_.size(); }
  [[nodiscard]] std::size_t bytes() const { return input_.size_bytes(); }

  /// Reads a sample of the output, and writes those words of the next input.
  void advance() noexcept;

  /// Throws unless both arrays are what this many steps, at least one, give when the host computes them.
  void check(std::size_t steps) const;

 private:
  std::span<Word> input_;
  std::span<Word> output_;
};

}  // namespace capstan::bench
