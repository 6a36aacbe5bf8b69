#include "cases/app_work.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace capstan::bench {
namespace {

constexpr std::size_t sampled_words = 64;

/// One word of what the two kernels make of `input`.
Word step_result(std::span<const Word> input, std::size_t index) {
  const auto scramble = [&](std::size_t i) { return input[i] * 1664525U + 1U; };
  return scramble(index) ^ (scramble(index ^ 1U) >> 7U);
}

/// A step maps each sampled word one to one, so a single wrong step shows at the end.
void feed_back(std::span<Word> input, auto result_at) {
  for (std::size_t i = 0; i < input.size(); i += input.size() / sampled_words) input[i] = result_at(i);
}

}  // namespace

AppState::AppState(std::span<Word> input, std::span<Word> output) : input_{input}, output_{output} {
  std::iota(input.begin(), input.end(), Word{1});
  std::ranges::fill(output, 0);
}

void AppState::advance() noexcept {
  feed_back(input_, [&](std::size_t i) { return output_[i]; });
}

void AppState::check(std::size_t steps) const {
  std::vector<Word> model = counting_words(bytes());
  const auto result_at = [&](std::size_t i) { return step_result(model, i); };
  for (std::size_t step = 1; step < steps; ++step) feed_back(model, result_at);
  for (std::size_t i = 0; i < words(); ++i) check_word(i, output_[i], result_at(i));
  feed_back(model, result_at);
  for (std::size_t i = 0; i < words(); ++i) check_word(i, input_[i], model[i]);
}

}  // namespace capstan::bench
