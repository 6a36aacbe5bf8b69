#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

/// Defines the `Scenario` called `name`, at namespace scope. Its body follows.
#define SCENARIO(name)                                             \
  void name##_body();                                              \
  const ::capstan::conformance::Scenario name{#name, name##_body}; \
  void name##_body()

namespace capstan::conformance {

/// Variables to set in a child, on top of this process's own.
using Environment = std::map<std::string, std::string>;

/// How a child process ended.
struct Outcome {
  int status = 0;   ///< The exit status, or 128 plus the signal.
  std::string out;  ///< What it wrote to stdout.
  std::string err;  ///< What it wrote to stderr.

  /// Success if the status is `expected`, and otherwise a failure with the child's output.
  [[nodiscard]] testing::AssertionResult exited_with(int expected) const;
};

/// Code that needs a process of its own. Its body may use GoogleTest's
/// assertions, and a failed one makes the exit status 1.
class Scenario {
 public:
  /// The argument that makes the executable run a scenario, whose name follows.
  static constexpr std::string_view flag = "--capstan-scenario=";

  Scenario(const char* name, void (*body)()) noexcept;

  /// Runs the scenario in a new process of this executable, to its end. Thread-safe.
  [[nodiscard]] Outcome run(const Environment& environment = {}) const;

  /// Runs the named scenario in this process, and gives what `main` should return.
  static int run_here(std::string_view name);

 private:
  const char* name_;
  void (*body_)();
  const Scenario* next_;
};

/// A new, private folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Writes a file in the folder, and gives its path.
  std::filesystem::path write(const std::string& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace capstan::conformance
