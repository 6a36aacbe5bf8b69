#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace heat {

/// A file that is written whole or not at all. Errors are exceptions with the path and the reason.
class OutputFile {
 public:
  /// Checks that `path` can be written and is not `input` under any name. Leaves nothing on the disk.
  explicit OutputFile(std::filesystem::path path, const std::filesystem::path& input = {});

  /// Replaces the file, or the file that it links to, in one step.
  void write(std::span<const std::uint8_t> bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace heat
