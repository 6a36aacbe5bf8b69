#pragma once

#include "check/suite.hpp"
#include "support/output.hpp"

#include <string>
#include <vector>

namespace capstan::tool {

struct CheckReport {
  Json devices;  ///< As `capstan info` describes them.
  std::vector<CaseResult> results;

  /// Prints the cases that went wrong, with their output, and then the counts for each device.
  void print() const;

  [[nodiscard]] Json json() const;

  /// A test suite for each device. Crashes and hangs are errors, and cases that did not run are skipped.
  [[nodiscard]] std::string junit() const;
};

}  // namespace capstan::tool
