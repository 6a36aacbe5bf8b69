#include "trace/files.hpp"

#include "support/output.hpp"

#include <glob.h>

#include <algorithm>
#include <memory>
#include <span>

namespace capstan::tool {
namespace {

std::string expand(std::string_view pattern, std::string_view process) {
  std::string path;
  while (!pattern.empty()) {
    const bool is_process = pattern.starts_with("%p");
    path += is_process ? process : pattern.substr(0, 1);
    pattern.remove_prefix(is_process || pattern.starts_with("%%") ? 2 : 1);
  }
  return path;
}

std::string escape_with(char mark, std::string_view special, std::string_view text) {
  std::string escaped;
  for (const char each : text) {
    if (special.find(each) != std::string_view::npos) escaped += mark;
    escaped += each;
  }
  return escaped;
}

/// Whether some process id turns the pattern into the path.
bool is_expansion(std::string_view path, std::string_view pattern) {
  constexpr std::size_t most_digits = 10;
  const std::string marked = expand(pattern, std::string(1, '\0'));
  const std::size_t first = marked.find('\0');
  if (first == std::string::npos) return path == marked;
  std::string_view digits = path.substr(first, most_digits);
  for (digits = digits.substr(0, digits.find_first_not_of("0123456789")); !digits.empty();
       digits.remove_suffix(1)) {
    if (expand(pattern, digits) == path) return true;
  }
  return false;
}

}  // namespace

TraceFiles::TraceFiles(const std::string& pattern)
    : pattern_{std::filesystem::path{escape_with('%', "%", std::filesystem::current_path().string())} /
               pattern} {
  const std::filesystem::path sample = expand(pattern_, "0");
  const bool is_folder_known =
      sample.parent_path() == std::filesystem::path{expand(pattern_, "1")}.parent_path();
  if (is_folder_known) require_writable(sample);
  before_ = versions();
}

TraceFiles::Versions TraceFiles::versions() const {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner{&found, globfree};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread
  if (glob(expand(escape_with('\\', "\\*?[", pattern_), "[0-9]*").c_str(), 0, nullptr, &found) != 0)
    return {};
  Versions result;
  for (const char* path : std::span{found.gl_pathv, found.gl_pathc}) {
    if (!is_expansion(path, pattern_) || !std::filesystem::is_regular_file(path)) continue;
    result[path] = {std::filesystem::last_write_time(path), std::filesystem::file_size(path)};
  }
  return result;
}

std::vector<std::string> TraceFiles::written() const {
  std::vector<std::string> paths;
  for (const auto& [path, version] : versions()) {
    const auto earlier = before_.find(path);
    if (earlier == before_.end() || earlier->second != version) paths.push_back(path);
  }
  return paths;
}

}  // namespace capstan::tool
