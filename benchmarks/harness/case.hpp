#pragma once

#include "harness/side.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace capstan::bench {

/// An operation done in two ways. It takes no resources until its sides are made.
struct Case {
  std::string name;         ///< What filters match, such as "launch/any".
  std::string description;  ///< The operation and its baseline, in words.
  std::function<SidePtr()> make_subject;
  std::function<SidePtr()> make_baseline;
  std::optional<double> target{};      ///< The largest good ratio of subject to baseline, on this device.
  std::optional<std::size_t> batch{};  ///< Operations in a batch, if the case dictates it.
  std::optional<std::chrono::nanoseconds> allowance{};  ///< A target as the most time to add to the baseline.
};

}  // namespace capstan::bench
