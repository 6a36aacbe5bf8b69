#include "check/suite.hpp"

#include "support/failure.hpp"
#include "support/output.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace capstan::tool {
namespace {

/// What stands between GoogleTest's "FILE:LINE: Skipped" and the case's last line.
std::string skip_reason(std::string_view output) {
  constexpr std::string_view opening = ": Skipped\n";
  const std::size_t start = output.find(opening);
  if (start == std::string_view::npos) return {};
  output.remove_prefix(start + opening.size());
  output = output.substr(0, output.find("[  SKIPPED ]"));
  return std::string{output.substr(0, output.find_last_not_of('\n') + 1)};
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"not_run", "passed", "skipped", "failed", "crashed", "timed_out"};
  return names.at(static_cast<std::size_t>(verdict));
}

Command Suite::command_for(const std::string& filter) const {
  Command command{{path_, "--gtest_color=no", "--gtest_filter=" + filter}};
  // A CI job's own settings, such as shards, would hide cases or change the output.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("GTEST_")) command.environment[text.substr(0, text.find('='))] = std::nullopt;
  }
  return command;
}

std::vector<std::string> Suite::list(const std::string& filter) const {
  Command command = command_for(filter);
  command.arguments.emplace_back("--gtest_list_tests");
  const Ending ending = supervise({command, std::max<Seconds>(limit_, std::chrono::minutes{1})});
  if (!ending.exited_with(status::success)) {
    print_progress(ending.err);
    throw Failure{status::failed, "cannot list the cases: '" + path_ + "' " + ending.describe()};
  }
  std::vector<std::string> names;
  std::string group;
  std::istringstream lines{ending.out};
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("  #"));  // A comment on a parameter.
    if (!line.starts_with("  ")) {
      group = line;
    } else if (group.ends_with('.') && !group.starts_with("DISABLED_") && !line.starts_with("  DISABLED_")) {
      names.push_back(group + line.substr(2));
    }
  }
  if (names.empty()) throw Failure{status::usage, "no case matches '" + filter + "'; --list shows the names"};
  return names;
}

Job Suite::job_for(const CaseResult& result, std::size_t id) const {
  Command command = command_for(result.name);
  command.environment["CAPSTAN_DEVICE"] = result.device;
  return {command, limit_, Errors::with_output, std::size_t{64} << 10, id};
}

void Suite::judge(CaseResult& result, const Ending& ending) {
  const auto says = [&](const char* mark) {
    return ending.out.find(mark + result.name) != std::string::npos;
  };
  result.time = ending.time;
  if (ending.exited_with(status::success) && says("[       OK ] ")) {
    result.verdict = Verdict::passed;
    return;
  }
  if (ending.exited_with(status::success) && says("[  SKIPPED ] ")) {
    result.verdict = Verdict::skipped;
    result.reason = skip_reason(ending.out);
    return;
  }
  result.output = ending.out;
  result.reason = "it " + ending.describe();
  result.verdict = Verdict::failed;
  if (says("[ TIMEOUT  ] ")) {
    result.verdict = Verdict::timed_out;
    result.reason = "it passed the suite's own time limit";
  } else if (ending.cause == Ending::Cause::time_limit) {
    result.verdict = Verdict::timed_out;
  } else if (ending.cause == Ending::Cause::signal) {
    result.verdict = Verdict::crashed;
  } else if (ending.code == status::success) {
    result.reason += " before the case had ended";
  }
}

}  // namespace capstan::tool
