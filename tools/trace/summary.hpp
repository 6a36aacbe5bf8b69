#pragma once

#include "support/output.hpp"
#include "trace/reader.hpp"

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>

namespace capstan::tool {

/// The times of commands, by category and name.
class Summary {
 public:
  void add(const TraceEvent& event);

  /// Kernels, then copies, then the rest; within each, the largest total comes first.
  [[nodiscard]] Json json() const;

  void print() const;

 private:
  struct Totals {
    std::uint64_t calls = 0;
    double total = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = 0;
    double bytes = 0;
  };

  std::map<std::string, std::map<std::string, Totals>> categories_;
};

}  // namespace capstan::tool
