#include "command_line.hpp"

#include "encode_png.hpp"
#include "read_png.hpp"
#include "reference.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <sstream>

namespace heat {
namespace {

void declare(CLI::App& app, Options& options) {
  CLI::Option* input =
      app.add_option("input,-i,--input", options.input, "A PNG to start from: white is hot, black is cold");
  app.add_option("-o,--output", options.output, "The PNG to write")->capture_default_str();
  app.add_option("-s,--size", options.size, "The size of the built-in pattern: 512 (the default), or 640x480")
      ->delimiter('x')
      ->expected(1, 2)
      ->check(CLI::Range(std::size_t{1}, max_side))
      ->excludes(input);
  app.add_option("-n,--steps", options.steps, "How many steps to take")
      ->check(CLI::Range(0, 1'000'000'000))
      ->capture_default_str();
  app.add_option("-d,--device", options.device,
                 "Such as opencl:gpu; default: CAPSTAN_DEVICE, else all of the best type");
  app.add_flag("--no-check", options.no_check,
               "Do not repeat the run on the host, which is slow beside a GPU");
}

void print_summary(const Solution& solution, int steps) {
  const std::vector<float>& cells = solution.grid.cells;
  const auto count = static_cast<double>(cells.size());
  const auto [lowest, highest] = std::ranges::minmax(cells);
  fmt::print("Took {:.3f} s: {:.1f} million cell updates a second\n", solution.time.count(),
             count * steps / solution.time.count() / 1e6);
  fmt::print("Temperatures: lowest {:.3f}, mean {:.3f}, highest {:.3f} C\n", lowest,
             std::accumulate(cells.begin(), cells.end(), 0.0) / count, highest);
}

}  // namespace

std::variant<Options, EarlyExit> parse_options(const char* program, int argc, char** argv) {
  CLI::App app{"Spreads heat over an insulated plate, and draws the result.", program};
  Options options;
  declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream text;
    const int status = app.exit(error, text, text) == 0 ? 0 : 2;
    return EarlyExit{status, text.str()};
  }
  return options;
}

Grid starting_plate(const Options& options) {
  return options.input ? read_png(*options.input)
                       : built_in_pattern(options.size.front(), options.size.back());
}

std::vector<capstan::Device> selected_devices(const Options& options) {
  if (options.device) return capstan::Device::select_all(*options.device);
  // The slowest device sets the pace, so a CPU does not join a GPU unless it is named.
  std::vector<capstan::Device> devices = capstan::Device::select_all();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
  if (std::getenv("CAPSTAN_DEVICE") != nullptr) return devices;
  const capstan::DeviceType best = capstan::Device::select().properties().type;
  std::erase_if(devices, [&](const capstan::Device& device) { return device.properties().type != best; });
  return devices;
}

void conclude(const Options& options, const Grid& start, const Solution& solution, const OutputFile& output) {
  print_summary(solution, options.steps);
  if (!options.no_check) {
    fmt::print("Matches the host to within {:.2g} C\n",
               check_against_host(start, options.steps, solution.grid));
  }
  output.write(encode_png(solution.grid));
  fmt::print("Wrote {}\n", options.output);
}

}  // namespace heat
