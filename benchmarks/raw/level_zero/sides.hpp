#pragma once

#include "harness/side.hpp"

#include <capstan/device.hpp>

// The baselines in plain Level Zero. Each has an immediate list in a context of its own on the same hardware
// as `device`. The list is in order where the driver allows, and otherwise gets a barrier after each launch.
namespace capstan::bench::raw::level_zero {

SidePtr launch(const Device& device);
SidePtr launch_and_finish(const Device& device);

/// A launch on each of two threads. They share a context, and each has a list and a kernel.
SidePtr launch_on_two_threads(const Device& device);

}  // namespace capstan::bench::raw::level_zero
