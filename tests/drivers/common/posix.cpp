#include "drivers/common/posix.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <system_error>

namespace capstan::sim {

void check_system(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::in_memory(const std::string& contents) {
  File file(memfd_create("capstan-sim", MFD_CLOEXEC));
  check_system(file.get() >= 0, "memfd_create");
  check_system(pwrite(file.get(), contents.data(), contents.size(), 0) == std::ssize(contents), "pwrite");
  return file;
}

std::string File::contents() const {
  struct stat status{};
  check_system(fstat(descriptor_, &status) == 0, "fstat");
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  check_system(pread(descriptor_, bytes.data(), bytes.size(), 0) == status.st_size, "pread");
  return bytes;
}

pid_t spawn(std::vector<std::string> arguments, const std::vector<std::pair<int, int>>& descriptors) {
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });

  std::vector<char*> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  int first_unused = STDERR_FILENO + 1;
  for (const auto& [ours, theirs] : descriptors) first_unused = std::max(first_unused, theirs + 1);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::vector<File> copies;  // Above every target, so that placing one cannot overwrite another.
  for (const auto& [ours, theirs] : descriptors) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, first_unused));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), theirs);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, first_unused);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);
  return child;
}

bool join(pid_t child) {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

}  // namespace capstan::sim
