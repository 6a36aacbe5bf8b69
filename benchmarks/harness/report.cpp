#include "harness/report.hpp"

#include <fmt/format.h>

namespace capstan::bench {
namespace {

std::string microseconds(Seconds time) {
  return fmt::format("{:.2f} µs", std::chrono::duration<double, std::micro>{time}.count());
}

std::string verdict(const Estimate& ratio, std::optional<double> target) {
  if (!target) return "";
  const bool is_settled = ratio.high <= *target || ratio.low > *target;
  return fmt::format("{}{}", ratio.median <= *target ? "met" : "missed", is_settled ? "" : ", within noise");
}

std::string markdown_row(const Row& row) {
  const Case& benchmark = row.benchmark;
  const std::string title = fmt::format("`{}`: {}", benchmark.name, benchmark.description);
  const std::string target = benchmark.target ? fmt::format("{}", *benchmark.target) : "";
  if (!row.measurement) return fmt::format("| {} | | | | | {} | failed |\n", title, target);
  const auto& [subject, baseline, ratio, pairs, batch] = *row.measurement;
  return fmt::format("| {} | {} | {} | {:#.3g} ({:#.3g}–{:#.3g}) | {} × {} | {} | {} |\n", title,
                     microseconds(subject), microseconds(baseline), ratio.median, ratio.low, ratio.high,
                     pairs, batch, target, verdict(ratio, benchmark.target));
}

}  // namespace

std::string describe(const Device& device) {
  const DeviceProperties& properties = device.properties();
  return fmt::format("{} ({}, driver {}, {})", properties.name, properties.platform,
                     properties.driver_version, to_string(device.capabilities().memory_model));
}

std::string markdown_table(std::span<const Row> rows) {
  std::string table =
      "| Case | Capstan | Baseline | Ratio (95% interval) | Pairs × batch | Target | Result |\n"
      "|---|--:|--:|--:|--:|--:|---|\n";
  for (const Row& row : rows) table += markdown_row(row);
  return table;
}

}  // namespace capstan::bench
