#include "harness/report.hpp"

#include <fmt/format.h>

namespace capstan::bench {
namespace {

std::string show(Seconds time) {
  const double nanoseconds = std::chrono::duration<double, std::nano>{time}.count();
  return nanoseconds < 1000 ? fmt::format("{:.1f} ns", nanoseconds)
                            : fmt::format("{:.2f} µs", nanoseconds / 1000);
}

std::string verdict(const Estimate& estimate, double target) {
  const bool is_settled = estimate.high <= target || estimate.low > target;
  return fmt::format("{}{}", estimate.median <= target ? "met" : "missed",
                     is_settled ? "" : ", within noise");
}

std::string target_of(const Case& benchmark) {
  if (benchmark.allowance) return fmt::format("+{} ns", benchmark.allowance->count());
  return benchmark.target ? fmt::format("{}", *benchmark.target) : "";
}

std::string result_of(const Case& benchmark, const Measurement& measured) {
  if (!benchmark.allowance) return benchmark.target ? verdict(measured.ratio, *benchmark.target) : "";
  return fmt::format("{} ({:+.1f} ns)", verdict(measured.excess, Seconds{*benchmark.allowance}.count()),
                     measured.excess.median * 1e9);
}

std::string markdown_row(const Row& row) {
  const Case& benchmark = row.benchmark;
  const std::string title = fmt::format("`{}`: {}", benchmark.name, benchmark.description);
  if (!row.measurement) return fmt::format("| {} | | | | | {} | failed |\n", title, target_of(benchmark));
  const Measurement& measured = *row.measurement;
  return fmt::format("| {} | {} | {} | {:#.3g} ({:#.3g}–{:#.3g}) | {} × {} | {} | {} |\n", title,
                     show(measured.subject), show(measured.baseline), measured.ratio.median,
                     measured.ratio.low, measured.ratio.high, measured.pairs, measured.batch,
                     target_of(benchmark), result_of(benchmark, measured));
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
