#include "output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

namespace fs = std::filesystem;

namespace heat {
namespace {

void check_errno(bool succeeded) {
  if (!succeeded) throw std::system_error{errno, std::generic_category()};
}

[[noreturn]] void refuse(const fs::path& path, std::string_view reason) {
  throw std::runtime_error{fmt::format("cannot write '{}': {}", path.string(), reason)};
}

/// A new file beside the target, which is removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_{fs::weakly_canonical(target)},
        path_{target_.parent_path() / fmt::format(".heat-{:08x}.tmp", std::random_device{}())},
        file_{std::fopen(path_.c_str(), "wbx")} {
    check_errno(file_ != nullptr);
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  ~Draft() {
    std::fclose(file_);
    std::remove(path_.c_str());
  }

  void publish(std::span<const std::uint8_t> bytes) {
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    check_errno(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
    check_errno(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0);
    fs::rename(path_, target_);
  }

 private:
  fs::path target_;
  fs::path path_;
  std::FILE* file_;
};

}  // namespace

OutputFile::OutputFile(fs::path path, const fs::path& input) : path_{std::move(path)} {
  try {
    if (!path_.has_filename()) refuse(path_, "it has no file name");
    if (fs::exists(path_)) {
      if (!fs::is_regular_file(path_)) refuse(path_, "it is not a regular file");
      if (fs::exists(input) && fs::equivalent(path_, input)) {
        refuse(path_, "it is the input; choose another --output");
      }
      check_errno(access(path_.c_str(), W_OK) == 0);
    }
    const Draft trial{path_};
  } catch (const std::system_error& error) {
    refuse(path_, error.code().message());
  }
}

void OutputFile::write(std::span<const std::uint8_t> bytes) const {
  try {
    Draft{path_}.publish(bytes);
  } catch (const std::system_error& error) {
    refuse(path_, error.code().message());
  }
}

}  // namespace heat
