#include "harness/measure.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace capstan::bench {
namespace {

using Clock = std::chrono::steady_clock;

/// With fewer samples, not even their whole range holds the median with 95% confidence.
constexpr std::size_t fewest_pairs = 6;

constexpr std::size_t smallest_batch = 4;

std::size_t choose_batch(Side& subject, Side& baseline, Seconds wanted) {
  // The best of three, or one interruption would leave the batches short for the whole case.
  const auto is_long_enough = [&](Side& side, std::size_t operations) {
    for (int attempt = 0; attempt < 3; ++attempt) {
      if (side.time(operations) < wanted) return false;
    }
    return true;
  };
  std::size_t operations = smallest_batch;
  while (!is_long_enough(subject, operations) && !is_long_enough(baseline, operations)) operations *= 2;
  return operations;
}

/// The interval comes from the ranks alone, so it assumes nothing about the shape of the noise.
Estimate estimate_median(std::vector<double> samples) {
  constexpr double normal_95 = 1.96;
  std::ranges::sort(samples);
  const std::size_t last = samples.size() - 1;
  const auto count = static_cast<double>(samples.size());
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, (count - normal_95 * std::sqrt(count) - 1) / 2));
  return {.median = (samples[last / 2] + samples[(last + 1) / 2]) / 2,
          .low = samples[outside],
          .high = samples[last - outside]};
}

}  // namespace

Measurement measure(const Case& benchmark, const Effort& effort) {
  const SidePtr subject = benchmark.make_subject();
  const SidePtr baseline = benchmark.make_baseline();
  const std::size_t batch =
      benchmark.batch ? *benchmark.batch : choose_batch(*subject, *baseline, effort.batch);
  const auto time_operation = [&](Side& side) {
    return side.time(batch).count() / static_cast<double>(batch);
  };

  // A full batch each lets free lists and driver queues grow to their working size.
  subject->run(batch);
  baseline->run(batch);

  std::vector<double> subject_times;
  std::vector<double> baseline_times;
  std::vector<double> ratios;
  std::vector<double> excesses;
  const auto start = Clock::now();
  while (ratios.size() < fewest_pairs || Clock::now() - start < effort.total) {
    // Taking turns to go first cancels drift.
    const bool subject_first = ratios.size() % 2 == 0;
    if (subject_first) subject_times.push_back(time_operation(*subject));
    baseline_times.push_back(time_operation(*baseline));
    if (!subject_first) subject_times.push_back(time_operation(*subject));
    ratios.push_back(subject_times.back() / baseline_times.back());
    excesses.push_back(subject_times.back() - baseline_times.back());
  }
  if (effort.verify) {
    subject->verify();
    baseline->verify();
  }

  return {.subject = estimate_median(std::move(subject_times)),
          .baseline = estimate_median(std::move(baseline_times)),
          .ratio = estimate_median(ratios),
          .excess = estimate_median(std::move(excesses)),
          .pairs = ratios.size(),
          .batch = batch};
}

}  // namespace capstan::bench
