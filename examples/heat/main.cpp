// Spreads heat over a plate on any device. What uses Capstan is in solve.cpp and heat.cl.
#include "encode_png.hpp"
#include "output_file.hpp"
#include "read_png.hpp"
#include "reference.hpp"
#include "solve.hpp"

#include <capstan/capstan.hpp>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace heat {
namespace {

struct Options {
  std::optional<std::string> input;
  std::string output = "heat.png";
  std::vector<std::size_t> size{512};
  int steps = 500;
  std::optional<std::string> device;
  bool no_check = false;
};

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
  app.add_option("-d,--device", options.device, "Such as opencl:gpu; default: CAPSTAN_DEVICE, else the best");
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

void run(const Options& options) {
  const Grid start =
      options.input ? read_png(*options.input) : built_in_pattern(options.size.front(), options.size.back());
  const OutputFile output{options.output, options.input.value_or("")};
  const auto device = options.device ? capstan::Device::select(*options.device) : capstan::Device::select();

  fmt::print("{} x {} cells, {} steps, on {}\n", start.width, start.height, options.steps, device.name());
  const Solution solution = solve(device, start, options.steps);
  print_summary(solution, options.steps);
  if (!options.no_check) {
    fmt::print("Matches the host to within {:.2g} C\n",
               check_against_host(start, options.steps, solution.grid));
  }
  output.write(encode_png(solution.grid));
  fmt::print("Wrote {}\n", options.output);
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) try {
  CLI::App app{"Spreads heat over an insulated plate, and draws the result.", "heat"};
  heat::Options options;
  heat::declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  heat::run(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  return 1;
}
