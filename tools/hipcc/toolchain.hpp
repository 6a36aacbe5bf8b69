#pragma once

#include "support/process.hpp"

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::hipcc {

using Words = std::vector<std::string>;

[[nodiscard]] Words join(std::initializer_list<Words> parts);

[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// Leaves no file behind if it fails.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The folder that holds `hip/`.
[[nodiscard]] std::string header_folder();

/// Unwinds the command after a tool has said what is wrong.
struct ToolFailed {};

/// The stock tools, and a private folder for their files. The folder goes with the object, and a signal that
/// would end the command waits for that.
class Toolchain {
 public:
  explicit Toolchain(bool is_verbose);
  Toolchain(const Toolchain&) = delete;
  Toolchain& operator=(const Toolchain&) = delete;
  ~Toolchain();

  /// A new name in the folder.
  [[nodiscard]] std::string temporary(std::string_view extension);

  /// Runs clang on the terminal, and throws `ToolFailed` if it fails.
  void clang(const Words& arguments);

  /// What makes clang compile HIP against Capstan's headers.
  [[nodiscard]] const Words& hip_options();

  /// Runs `llvm-spirv`, and gives what it said if it failed.
  [[nodiscard]] std::optional<std::string> translate(const Words& arguments);

 private:
  struct Tool {
    const char* variable;
    const char* program;
    const char* package;
  };

  /// Whether the tool succeeded. Its output goes into `log`, if there is one.
  bool run(const Tool& tool, const Words& arguments, std::string* log);

  static constexpr Tool clang_tool{"CAPSTAN_HIPCC_CLANG", "clang++-15", "clang-15"};
  static constexpr Tool translator{"CAPSTAN_HIPCC_LLVM_SPIRV", "llvm-spirv-15", "llvm-spirv-15"};

  tool::HeldSignals signals_;
  bool is_verbose_;
  std::filesystem::path folder_;
  unsigned file_count_ = 0;
  Words hip_options_;
};

}  // namespace capstan::hipcc
