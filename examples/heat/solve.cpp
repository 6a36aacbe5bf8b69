#include "solve.hpp"

#include <capstan/capstan.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <vector>

namespace heat {
namespace {

constexpr int steps_per_batch = 1000;

void print_progress(int step, int steps, float centre) {
  fmt::print("  step {} of {}: {:.2f} C at the centre\n", step, steps, centre);
  std::fflush(stdout);
}

}  // namespace

Seconds take_steps(std::span<Strip> strips, int steps, const std::function<void()>& renew_halos) {
  const auto start = std::chrono::steady_clock::now();
  const int steps_per_report = (steps + 9) / 10;
  const auto steps_per_halo = static_cast<int>(strips.front().halo_rows());
  std::vector<capstan::Event> previous_batch(strips.size());
  for (int step = 1; step <= steps; ++step) {
    for (Strip& strip : strips) {
      strip.step();
      if (step % steps_per_report == 0 || step == steps) {
        strip.probe_centre([step, steps](float centre) { print_progress(step, steps, centre); });
      }
    }
    if (step % steps_per_halo == 0 && step < steps) renew_halos();

    // Submitting never waits, so a long run would pile up commands. Stay at most two batches ahead.
    if (step % steps_per_batch == 0) {
      for (std::size_t i = 0; i < strips.size(); ++i) {
        strips[i].queue().flush();
        previous_batch[i].wait();
        strips[i].queue().record(previous_batch[i]);
      }
    }
  }
  for (const Strip& strip : strips) strip.queue().flush();
  for (const Strip& strip : strips) strip.queue().finish();
  return std::chrono::steady_clock::now() - start;
}

}  // namespace heat
