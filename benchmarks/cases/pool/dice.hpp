#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

namespace capstan::bench {

/// Seeded draws that do not depend on the standard library, as its distributions do.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_{seed} {}

  /// Uniform in [0, bound), for a bound of up to 32 bits.
  std::size_t below(std::size_t bound) { return (std::uint64_t{engine_()} * bound) >> 32U; }

  /// As likely to fall in one octave of the range as in any other.
  std::size_t log_uniform(std::size_t least, std::size_t most) {
    const auto low = static_cast<double>(least);
    return static_cast<std::size_t>(low * std::pow(static_cast<double>(most) / low, fraction()));
  }

  /// Exponential, rounded up.
  std::size_t lifetime(std::size_t mean) {
    return 1 + static_cast<std::size_t>(-std::log1p(-fraction()) * static_cast<double>(mean));
  }

 private:
  double fraction() { return std::ldexp(static_cast<double>(engine_()), -32); }

  std::mt19937 engine_;
};

}  // namespace capstan::bench
