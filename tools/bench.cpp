// `capstan bench`. The benchmarks link the drivers' loaders, which the command must start without.

#include "commands.hpp"
#include "support/devices.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace capstan::tool {
namespace {

Command bench_command(const BenchOptions& options) {
  Command command{{find_in_libexec("capstan_benchmarks", "CAPSTAN_BUILD_BENCHMARKS"), "--json"}};
  std::vector<std::string>& arguments = command.arguments;
  for (const std::string& filter : options.filters) arguments.push_back("--filter=" + filter);
  if (options.seconds) arguments.push_back(fmt::format("--seconds={}", *options.seconds));
  if (options.quick) arguments.emplace_back("--quick");
  if (options.slow) arguments.emplace_back("--slow");
  if (options.list) arguments.emplace_back("--list");
  if (!options.device.empty()) command.environment["CAPSTAN_DEVICE"] = options.device;
  return command;
}

std::vector<std::string> ratio_row(const Json& each) {
  const auto amount = [&](const std::string& side) {
    if (each.contains(side + "_seconds")) return format_time(each.at(side + "_seconds").at("median"));
    return each.contains(side + "_bytes") ? format_bytes(each.at(side + "_bytes")) : "";
  };
  const auto ratio = [&](const char* key) -> std::string {
    const Json number = each.value("ratio", Json::object()).value(key, Json{});
    return number.is_number() ? fmt::format("{:#.3g}", number.get<double>()) : "";
  };
  const std::string interval = ratio("low").empty() ? "" : ratio("low") + "–" + ratio("high");
  return {each.value("name", ""),   amount("capstan"),       amount("baseline"), ratio("median"), interval,
          each.value("target", ""), each.value("result", "")};
}

void print_benchmarks(const Json& report, bool is_list) {
  Table rows;
  if (is_list) {
    for (const Json& each : report.at("cases"))
      rows.push_back({each.value("name", ""), each.value("description", "")});
    print_table(rows, "ll");
    return;
  }
  print_text(printable(report.value("device", "")) + "\n\n");
  rows.push_back({"Case", "Capstan", "Baseline", "Ratio", "95% interval", "Target", "Result"});
  for (const Json& each : report.at("cases")) rows.push_back(ratio_row(each));
  print_table(rows, "lrrrrrl");
}

}  // namespace

int bench(const BenchOptions& options) {
  const Command command = bench_command(options);
  find_devices(options.device);  // For the same advice and status as the other subcommands give.
  const Ending ending = supervise({.command = command, .errors = Errors::shown});
  if (ending.exited_with(status::not_found)) {
    throw Failure{status::not_installed,
                  "the benchmarks need the loaders that they were built with: ocl-icd-libopencl1 and libze1"};
  }
  if (ending.exited_with(status::usage)) return status::usage;
  const Json report = Json::parse(ending.out, nullptr, /*allow_exceptions=*/false);
  if (!report.contains("cases")) {
    throw Failure{status::failed, "capstan_benchmarks gave no report, and " + ending.describe()};
  }
  if (options.json) {
    print_json(report);
  } else {
    print_benchmarks(report, options.list);
  }
  return ending.exited_with(status::success) ? status::success : status::failed;
}

}  // namespace capstan::tool
