#pragma once

#include "support/failure.hpp"

#include <filesystem>
#include <string>

namespace capstan::tool {

inline std::filesystem::path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// The path of a file that comes with the command. The two folders are relative to the command's own, once
/// installed and in a build. `needs` is what a build must have to make the file.
inline std::string find_part(const std::string& name, const char* installed_folder, const char* built_folder,
                             const std::string& needs) {
  const auto path_in = [&](const char* folder) {
    return (own_path().parent_path() / folder / name).lexically_normal().string();
  };
  for (const char* folder : {installed_folder, built_folder}) {
    if (std::filesystem::exists(path_in(folder))) return path_in(folder);
  }
  throw Failure{status::not_installed, name + " was not built or not installed: there is no " +
                                           path_in(installed_folder) + ". Build all of Capstan with " +
                                           needs};
}

/// The path of a program that comes with the command, if the CMake option `option` was on.
inline std::string find_in_libexec(const std::string& name, const std::string& option) {
  return find_part(name, CAPSTAN_TO_LIBEXEC, "../libexec/capstan", "-D" + option + "=ON");
}

}  // namespace capstan::tool
