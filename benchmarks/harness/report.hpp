#pragma once

#include "harness/case.hpp"
#include "harness/measure.hpp"

#include <capstan/device.hpp>

#include <optional>
#include <span>
#include <string>

namespace capstan::bench {

/// A case and how it went.
struct Row {
  Case benchmark;
  std::optional<Measurement> measurement;  ///< None if the case failed.
};

/// One line that names the device, its driver and its memory model.
std::string describe(const Device& device);

/// The rows as a Markdown table.
std::string markdown_table(std::span<const Row> rows);

}  // namespace capstan::bench
