#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace capstan::tool {

/// The fields of a trace event that the command uses. Text is valid UTF-8, and times are microseconds.
struct TraceEvent {
  std::string phase;
  std::string category;
  std::string name;
  std::string label;  ///< `args.name`, which names a track.
  double process = 0;
  double track = 0;
  double start = 0;
  double duration = 0;
  double bytes = 0;

  /// Whether it takes time. A dependency is only where a flow begins or ends.
  [[nodiscard]] bool is_slice() const { return phase == "X" && category != "dependency"; }
};

struct TraceState {
  bool is_complete = false;       ///< Its writer closed it.
  std::size_t damaged_lines = 0;  ///< Other than a last line that was cut.
};

/// Gives each event of a trace that Capstan wrote, in constant memory. Throws if the file is no such trace.
TraceState read_trace(const std::string& path, const std::function<void(const TraceEvent&)>& take);

}  // namespace capstan::tool
