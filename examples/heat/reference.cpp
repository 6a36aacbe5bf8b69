#include "reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace heat {
namespace {

void step_once(Grid& next, const Grid& current) {
  const std::size_t width = current.width;
  const std::size_t last = width - 1;
  for (std::size_t y = 0; y < current.height; ++y) {
    const float* row = &current.cells[y * width];
    const float* above = y > 0 ? row - width : row;
    const float* below = y + 1 < current.height ? row + width : row;
    float* out = &next.cells[y * width];
    const auto update = [&](std::size_t x, float left, float right) {
      out[x] = row[x] + diffusivity * ((left + right) + (above[x] + below[x]) - 4.0F * row[x]);
    };
    // With the edges apart, the compiler can vectorise the loop.
    update(0, row[0], row[last > 0 ? 1 : 0]);
    for (std::size_t x = 1; x < last; ++x) update(x, row[x - 1], row[x + 1]);
    if (last > 0) update(last, row[last - 1], row[last]);
  }
}

}  // namespace

float check_against_host(Grid start, int steps, const Grid& result) {
  Grid current = std::move(start);
  Grid next{current.width, current.height};
  for (int step = 0; step < steps; ++step) {
    step_once(next, current);
    std::swap(current, next);
  }

  float largest = 0;
  for (std::size_t i = 0; i < current.cells.size(); ++i) {
    const float difference = std::abs(result.cells[i] - current.cells[i]);
    if (std::isnan(difference) || difference > tolerance) {
      throw std::runtime_error{
          fmt::format("wrong result: cell ({}, {}) is {} on the device and {} on the host", i % current.width,
                      i / current.width, result.cells[i], current.cells[i])};
    }
    largest = std::max(largest, difference);
  }
  return largest;
}

}  // namespace heat
