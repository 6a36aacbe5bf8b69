#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

namespace heat::test {

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path, std::ios::binary}.rdbuf();
  return bytes.str();
}

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream{path, std::ios::binary} << bytes;
}

/// The names in the working folder.
inline std::set<std::string> file_names() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{"."}) names.insert(entry.path().filename());
  return names;
}

/// Runs each test in an empty working folder of its own.
class InScratchFolder : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(previous_);
    std::filesystem::remove_all(folder_);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::string folder_ = std::filesystem::temp_directory_path() / "heat tést XXXXXX";
};

}  // namespace heat::test
