#pragma once

#include "support/checks.hpp"

#include <capstan/capstan.hpp>

#include <atomic>
#include <span>

namespace capstan::conformance {

/// One use of a block, which checks the stamp that the use before it left and leaves its own.
struct Stamp {
  Word expected = 0;  ///< With 0, nothing is checked.
  Word next = 0;
  Word delay = 0;  ///< Rounds that a kernel spends first.
  Reach reach = Reach::arguments;
};

/// A delay of some milliseconds, in which work that fails to wait for the kernel would overtake it.
inline constexpr Word long_delay = 2'000'000;

/// Stamps blocks in kernels, in callbacks and on the host, and counts the stamps that were not as expected.
/// Thread-safe.
class Stamper {
 public:
  explicit Stamper(const Device& device);

  void in_kernel(const Queue& queue, std::span<Word> words, const Stamp& stamp) const;
  void in_callback(const Queue& queue, std::span<Word> words, const Stamp& stamp);
  void on_host(std::span<Word> words, const Stamp& stamp);

  /// Whether every stamp since the last call was as expected. No work may be pending.
  testing::AssertionResult take_verdict();

 private:
  Program program_;
  Kernel restamp_ = program_.kernel("restamp");
  Kernel restamp_at_ = program_.kernel("restamp_at");
  Queue queue_{program_.device()};
  Allocation<Word> spoiled_on_device_;
  std::atomic<Word> spoiled_on_host_ = 0;
};

}  // namespace capstan::conformance
