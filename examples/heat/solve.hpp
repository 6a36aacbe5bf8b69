#pragma once

#include "grid.hpp"
#include "strip.hpp"

#include <chrono>
#include <functional>
#include <span>

namespace heat {

using Seconds = std::chrono::duration<double>;

struct Solution {
  Grid grid;
  Seconds time;  ///< Of the steps alone, without building the kernel or moving the grid.
};

/// Lets heat spread for `steps` steps in this process's strips, prints the progress, and returns how long it
/// took. `renew_halos` is called whenever the halos are used up.
Seconds take_steps(std::span<Strip> strips, int steps, const std::function<void()>& renew_halos);

}  // namespace heat
