#pragma once

#include <chrono>

namespace capstan::conformance {

/// Runs the cases that GoogleTest's arguments choose, or one scenario. Cases start this executable again with
/// `Scenario::flag` as the only argument, so `main` must pass that on and return the result. A case that
/// passes `time_limit` aborts the run.
int run(int argc, char** argv, std::chrono::seconds time_limit = std::chrono::seconds{90});

}  // namespace capstan::conformance
