#pragma once

#include "support/failure.hpp"

#include <filesystem>
#include <string>

namespace capstan::tool {

inline std::filesystem::path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// The path of a program that comes with the command, if the CMake option `option` was on.
inline std::string find_in_libexec(const std::string& name, const std::string& option) {
  const std::filesystem::path folder = own_path().parent_path();
  const std::filesystem::path installed = (folder / CAPSTAN_TO_LIBEXEC / name).lexically_normal();
  const std::filesystem::path built = folder / "../libexec/capstan" / name;
  for (const std::filesystem::path& path : {installed, built}) {
    if (std::filesystem::exists(path)) return path;
  }
  throw Failure{status::not_installed, name + " was not built or not installed: there is no " +
                                           installed.string() + ". Build all of Capstan with -D" + option +
                                           "=ON"};
}

}  // namespace capstan::tool
