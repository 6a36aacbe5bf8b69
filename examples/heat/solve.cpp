#include "solve.hpp"

#include "heat.cl.hpp"

#include <capstan/capstan.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <utility>

namespace cs = capstan;

namespace heat {
namespace {

constexpr int steps_per_batch = 1000;

std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

void print_progress(int step, int steps, float centre) {
  fmt::print("  step {} of {}: {:.2f} C at the centre\n", step, steps, centre);
  std::fflush(stdout);
}

}  // namespace

Solution solve(const cs::Device& device, Grid grid, int steps) {
  const cs::Queue queue{device};
  const cs::Kernel diffuse = cs::Program::from_embedded(device, kernels::heat).kernel("diffuse");

  // The plate stays on the device. Its pool gives the memory back to the driver when the run is over.
  const cs::USMPool pool{device, {.name = "plate"}};
  const cs::USMPool host_pool = device.default_pool(cs::MemoryKind::host);
  const std::size_t count = grid.cells.size();
  cs::Temporary<float> current{pool, count, queue};
  queue.copy(current.data(), grid.cells.data(), count);
  queue.finish();

  // Round sizes let the driver choose good work-groups. Reach::arguments promises that the kernel touches
  // nothing but its arguments, so no other memory has to move for it.
  const cs::LaunchConfig config{.global = {round_up(grid.width, 32), round_up(grid.height, 8)},
                                .reach = cs::Reach::arguments};
  const auto diffused = [&](const cs::Temporary<float>& plate) {
    cs::Temporary<float> next{pool, count, queue};
    queue.launch(diffuse, config, next, plate, static_cast<int>(grid.width), static_cast<int>(grid.height),
                 diffusivity);
    return next;
  };

  // The pool grows at the first step, and some drivers compile then. Neither should be timed.
  diffused(current).reset();
  queue.finish();

  const auto start = std::chrono::steady_clock::now();
  const std::size_t centre = grid.height / 2 * grid.width + grid.width / 2;
  const int steps_per_report = (steps + 9) / 10;
  cs::Event previous_batch;
  for (int step = 1; step <= steps; ++step) {
    // This frees the old plate in queue order, behind the kernel that reads it. The next step gets that
    // memory without a wait, so two plates serve however far the host runs ahead.
    current = diffused(current);

    // The callback runs in queue order too: after the copy, and before the probe's free takes effect.
    if (step % steps_per_report == 0 || step == steps) {
      const cs::Temporary<float> probe{host_pool, 1, queue};
      queue.copy(probe.data(), current.data() + centre, 1);
      queue.callback([step, steps, value = probe.data()] { print_progress(step, steps, *value); });
    }

    // Submitting never waits, so a long run would pile up commands. Stay at most two batches ahead.
    if (step % steps_per_batch == 0) {
      queue.flush();
      previous_batch.wait();
      queue.record(previous_batch);
    }
  }
  queue.finish();
  const auto time = std::chrono::steady_clock::now() - start;

  queue.copy(grid.cells.data(), current.data(), count);
  queue.finish();
  return {std::move(grid), time};
}

}  // namespace heat
