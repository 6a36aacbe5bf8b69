#pragma once

namespace capstan::conformance {

/// Runs the cases that GoogleTest's arguments choose, or one scenario. Cases start this executable again with
/// `Scenario::flag` as the only argument, so `main` must pass that on and return the result.
int run(int argc, char** argv);

}  // namespace capstan::conformance
