#include "harness/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace capstan::bench {
namespace {

std::string show_time(const Estimate& seconds) {
  const double nanoseconds = seconds.median * 1e9;
  return nanoseconds < 1000 ? fmt::format("{:.1f} ns", nanoseconds)
                            : fmt::format("{:.2f} µs", nanoseconds / 1000);
}

std::string show_bytes(std::size_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

std::string verdict(const Estimate& estimate, double target) {
  const bool is_settled = estimate.high <= target || estimate.low > target;
  return fmt::format("{}{}", estimate.median <= target ? "met" : "missed",
                     is_settled ? "" : ", within noise");
}

std::string targets_of(const Case& benchmark) {
  std::vector<std::string> targets;
  if (benchmark.target) targets.push_back(fmt::format("{}", *benchmark.target));
  if (benchmark.allowance) targets.push_back(fmt::format("+{} ns", benchmark.allowance->count()));
  if (benchmark.limit) targets.push_back(fmt::format("{} ns", benchmark.limit->count()));
  return fmt::format("{}", fmt::join(targets, "; "));
}

/// The columns that depend on how a case went.
struct Cells {
  std::string subject{};
  std::string baseline{};
  std::string ratio{};
  std::string samples{};
  std::string result{};
};

Cells cells_of(const Case& /*benchmark*/, Failed /*outcome*/) { return {.result = "failed"}; }

Cells cells_of(const Case& /*benchmark*/, const LeftOut& outcome) {
  return {.result = "left out: " + outcome.reason};
}

Cells cells_of(const Case& benchmark, const Measurement& measured) {
  std::vector<std::string> verdicts;  // In the order of `targets_of`.
  if (benchmark.target) verdicts.push_back(verdict(measured.ratio, *benchmark.target));
  if (benchmark.allowance) {
    verdicts.push_back(fmt::format("{} ({:+.1f} ns)",
                                   verdict(measured.excess, Seconds{*benchmark.allowance}.count()),
                                   measured.excess.median * 1e9));
  }
  if (benchmark.limit) verdicts.push_back(verdict(measured.subject, Seconds{*benchmark.limit}.count()));
  return {.subject = show_time(measured.subject),
          .baseline = show_time(measured.baseline),
          .ratio = fmt::format("{:#.3g} ({:#.3g}–{:#.3g})", measured.ratio.median, measured.ratio.low,
                               measured.ratio.high),
          .samples = fmt::format("{} × {}", measured.pairs, measured.batch),
          .result = fmt::format("{}", fmt::join(verdicts, "; "))};
}

Cells cells_of(const Case& benchmark, const Footprint& footprint) {
  const double ratio = footprint.ratio();
  return {.subject = show_bytes(footprint.taken_bytes),
          .baseline = show_bytes(footprint.needed_bytes),
          .ratio = fmt::format("{:#.3g}", ratio),
          .result = benchmark.target ? verdict({ratio, ratio, ratio}, *benchmark.target) : ""};
}

std::string markdown_row(const Row& row) {
  const Case& benchmark = row.benchmark;
  const Cells cells =
      std::visit([&](const auto& outcome) { return cells_of(benchmark, outcome); }, row.outcome);
  return fmt::format("| `{}`: {} | {} | {} | {} | {} | {} | {} |\n", benchmark.name, benchmark.description,
                     cells.subject, cells.baseline, cells.ratio, cells.samples, targets_of(benchmark),
                     cells.result);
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
