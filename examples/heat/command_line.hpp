#pragma once

#include "grid.hpp"
#include "output_file.hpp"
#include "solve.hpp"

#include <capstan/device.hpp>

#include <cstdio>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// What heat and heat_mpi do before and after the run.
namespace heat {

struct Options {
  std::optional<std::string> input;
  std::string output = "heat.png";
  std::vector<std::size_t> size{512};
  int steps = 500;
  std::optional<std::string> device;
  bool no_check = false;
};

/// The help, or what is wrong with an option.
struct EarlyExit {
  int status;
  std::string text;

  void print() const { std::fputs(text.c_str(), status == 0 ? stdout : stderr); }
};

std::variant<Options, EarlyExit> parse_options(const char* program, int argc, char** argv);

Grid starting_plate(const Options& options);

/// Never empty.
std::vector<capstan::Device> selected_devices(const Options& options);

/// Prints a summary, checks the solution against the host, and writes its picture.
void conclude(const Options& options, const Grid& start, const Solution& solution, const OutputFile& output);

}  // namespace heat
