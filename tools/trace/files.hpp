#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace capstan::tool {

/// The files that a value of `CAPSTAN_TRACE` can name, where %p is a process id and %% a percent sign.
class TraceFiles {
 public:
  /// Notes the files that are there already. Throws if a trace could not be written.
  explicit TraceFiles(const std::string& pattern);

  /// The pattern as an absolute path, which holds wherever the program goes.
  [[nodiscard]] const std::string& pattern() const { return pattern_; }

  /// The files that were written since the constructor ran.
  [[nodiscard]] std::vector<std::string> written() const;

 private:
  using Versions = std::map<std::string, std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

  [[nodiscard]] Versions versions() const;

  std::string pattern_;
  Versions before_;
};

}  // namespace capstan::tool
