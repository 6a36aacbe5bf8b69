// `capstan trace`.

#include "commands.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"
#include "trace/files.hpp"
#include "trace/summary.hpp"
#include "trace/timeline.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

namespace capstan::tool {
namespace {

/// Gives its status as a shell would.
int run_traced(const TraceOptions& options, const TraceFiles& files) {
  const int result = run_in_foreground({options.program, {{"CAPSTAN_TRACE", files.pattern()}}},
                                       {.out = options.json ? STDERR_FILENO : STDOUT_FILENO});
  if (WIFEXITED(result)) return WEXITSTATUS(result);
  complain(fmt::format("'{}' was killed by {}", options.program.front(), signal_name(WTERMSIG(result))));
  return status::signalled + WTERMSIG(result);
}

void sum_up(const std::vector<std::string>& paths, const TraceOptions& options) {
  Summary summary;
  Json files = Json::array();
  for (const std::string& path : paths) {
    const TraceState state = read_trace(path, [&](const TraceEvent& event) { summary.add(event); });
    if (!state.is_complete)
      complain(fmt::format("'{}' was cut short, so its last commands may be missing", path));
    if (state.damaged_lines > 0) {
      complain(fmt::format("'{}' has damaged lines, which are left out: {}", path, state.damaged_lines));
    }
    files.push_back(
        {{"path", path}, {"complete", state.is_complete}, {"damaged_lines", state.damaged_lines}});
  }
  if (options.json) {
    print_json({{"files", files}, {"commands", summary.json()}});
  } else if (!paths.empty()) {
    summary.print();
    print_text("\n");
    for (const std::string& path : paths) print_table({{"Trace:", path}}, "ll");
  }
  if (options.svg.empty()) return;
  for (const std::string& path : paths) {
    if (std::error_code absent; std::filesystem::equivalent(path, options.svg, absent)) {
      throw std::runtime_error{"the picture would overwrite the trace '" + path + "'"};
    }
  }
  write_file(options.svg, draw_timeline(paths, options.window));
}

}  // namespace

int trace(const TraceOptions& options) {
  if (options.program.empty() == options.inputs.empty()) {
    throw Failure{status::usage, "give either a program after --, or traces with --read; see --help"};
  }
  if (options.window && !(options.window->first < options.window->second)) {
    throw Failure{status::usage, "--window must end after it begins"};
  }
  int program_status = status::success;
  try {
    if (!options.svg.empty()) require_writable(options.svg);
    std::vector<std::string> paths = options.inputs;
    if (paths.empty()) {
      const TraceFiles files{options.output};
      program_status = run_traced(options, files);
      paths = files.written();
      if (paths.empty())
        complain("the program wrote no trace: it did not use Capstan, or ended before it did");
    }
    sum_up(paths, options);
    return program_status;
  } catch (const Failure&) {
    throw;
  } catch (const std::exception& error) {
    throw Failure{program_status != status::success ? program_status : status::trace_failed, error.what()};
  }
}

}  // namespace capstan::tool
