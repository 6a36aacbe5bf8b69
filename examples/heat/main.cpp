// Spreads heat over a plate, with a strip of it on each selected device. Their backends may differ.
#include "command_line.hpp"
#include "solve.hpp"
#include "strip.hpp"

#include <capstan/capstan.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <span>
#include <utility>
#include <vector>

namespace heat {
namespace {

/// Copies each strip's edge into the other's halo. The host waits for nothing, and need not know whether
/// the devices reach each other.
void swap_edges(const Strip& upper, const Strip& lower) {
  const Border above = upper.bottom();
  const Border below = lower.top();
  capstan::Event swapped;
  upper.queue().copy(above.halo.data(), below.edge.data(), below.edge.size(),
                     {.after = {lower.queue().record()}});
  upper.queue().copy(below.halo.data(), above.edge.data(), above.edge.size(), {.signal = &swapped});
  lower.queue().wait(swapped);
}

/// Takes every other border first, and then the rest. From the top down, each would wait for the last.
void renew_halos(std::span<const Strip> strips) {
  for (const std::size_t first : {0U, 1U}) {
    for (std::size_t i = first; i + 1 < strips.size(); i += 2) swap_edges(strips[i], strips[i + 1]);
  }
}

Solution solve(std::span<const capstan::Device> devices, Grid plate, int steps) {
  std::vector<Strip> strips;
  strips.reserve(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) strips.emplace_back(devices[i], plate, i, devices.size());
  const Seconds time = take_steps(strips, steps, [&] { renew_halos(strips); });
  for (const Strip& strip : strips) strip.read_into(plate);
  return {std::move(plate), time};
}

void print_plan(std::span<const capstan::Device> devices, const Grid& plate, int steps) {
  fmt::print("{} x {} cells, {} steps, on {}\n", plate.width, plate.height, steps,
             devices.size() == 1 ? devices.front().name() : fmt::format("{} devices", devices.size()));
  if (devices.size() == 1) return;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    fmt::print("  {} rows on {}: {}\n", rows_of(i, devices.size(), plate.height).count,
               devices[i].selector().value(), devices[i].name());
  }
}

void run(const Options& options) {
  const Grid start = starting_plate(options);
  const OutputFile output{options.output, options.input.value_or("")};
  std::vector<capstan::Device> devices = selected_devices(options);
  while (devices.size() > start.height) devices.pop_back();

  print_plan(devices, start, options.steps);
  conclude(options, start, solve(devices, start, options.steps), output);
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) try {
  const auto parsed = heat::parse_options("heat", argc, argv);
  if (const auto* early = std::get_if<heat::EarlyExit>(&parsed)) {
    early->print();
    return early->status;
  }
  heat::run(std::get<heat::Options>(parsed));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  return 1;
}
