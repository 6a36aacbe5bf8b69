#pragma once

#include "harness/case.hpp"

#include <cstddef>

namespace capstan::bench {

/// How long to measure one case.
struct Effort {
  Seconds total{2.0};    ///< Exceeded only to reach the fewest pairs that give an interval.
  Seconds batch{0.002};  ///< The least that the slower side's batch takes.
  bool verify = true;    ///< Off for a driver that runs no kernels.
};

/// A median and its 95% confidence interval.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// What a case measured. Times are medians of the wall time per operation, until complete.
struct Measurement {
  Estimate subject;  ///< In seconds.
  Estimate baseline;
  Estimate ratio;   ///< Of subject to baseline within each pair, so not quite the ratio of the two times.
  Estimate excess;  ///< The same for the difference, in seconds.
  std::size_t pairs = 0;
  std::size_t batch = 0;
};

/// Times the two sides in alternating batches of equal length. Noise that outlasts a pair of batches cancels
/// in their ratio, and the median discards shorter bursts. Throws if a side fails or computes a wrong result.
Measurement measure(const Case& benchmark, const Effort& effort);

}  // namespace capstan::bench
