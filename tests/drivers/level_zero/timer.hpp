#pragma once

#include <chrono>
#include <cstdint>
#include <random>

namespace capstan::sim::level_zero {

using Clock = std::chrono::steady_clock;

/// The devices' counters. They tick with the host's steady clock, each from an origin that the seed picks.
class Timer {
 public:
  static constexpr std::chrono::nanoseconds tick{32};
  static constexpr std::uint32_t kernel_bits = 26;
  static constexpr std::uint32_t global_bits = 36;
  static constexpr std::chrono::nanoseconds kernel_period = tick * (std::int64_t{1} << kernel_bits);

  explicit Timer(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    for (std::uint64_t* origin : {&kernel_origin_, &context_origin_, &global_origin_}) *origin = random();
  }

  /// The `global` and `context` halves of a kernel timestamp.
  std::uint64_t kernel(Clock::time_point time) const { return read(time, kernel_origin_, kernel_bits); }
  std::uint64_t context(Clock::time_point time) const { return read(time, context_origin_, kernel_bits); }

  std::uint64_t global(Clock::time_point time) const { return read(time, global_origin_, global_bits); }

 private:
  std::uint64_t read(Clock::time_point time, std::uint64_t origin, std::uint32_t bits) const {
    return (origin + static_cast<std::uint64_t>((time - start_) / tick)) & ((std::uint64_t{1} << bits) - 1);
  }

  Clock::time_point start_ = Clock::now();
  std::uint64_t kernel_origin_ = 0;
  std::uint64_t context_origin_ = 0;
  std::uint64_t global_origin_ = 0;
};

}  // namespace capstan::sim::level_zero
