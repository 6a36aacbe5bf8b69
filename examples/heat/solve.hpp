#pragma once

#include "grid.hpp"

#include <capstan/capstan.hpp>

#include <chrono>

namespace heat {

struct Solution {
  Grid grid;
  std::chrono::duration<double>
      time;  ///< Of the steps alone, without building the kernel or moving the grid.
};

/// Lets heat spread for `steps` steps on the device, and prints the progress.
Solution solve(const capstan::Device& device, Grid grid, int steps);

}  // namespace heat
