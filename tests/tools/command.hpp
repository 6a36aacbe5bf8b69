#pragma once

#include "../examples/scratch.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <string>
#include <vector>

namespace capstan::command_test {

using heat::test::InScratchFolder;
using heat::test::read_file;
using heat::test::write_file;
using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class OnTwoDevices : public InScratchFolder {};

struct Outcome {
  int status = 0;  ///< The exit status, or minus the signal.
  std::string out;
  std::string err;
  long peak_kib = 0;

  [[nodiscard]] json parsed() const { return json::parse(out); }
};

/// Starts the command with further NAME=VALUE settings. Its output goes to files in the working folder.
inline pid_t start(const Words& arguments, const Words& settings = {},
                   const char* program = CAPSTAN_PROGRAM) {
  Words words{"env", "--default-signal"};
  words.insert(words.end(), settings.begin(), settings.end());
  words.emplace_back(program);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "out", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "err", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int code = posix_spawnp(&child, "env", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw std::system_error{code, std::generic_category(), "posix_spawnp"};
  return child;
}

inline Outcome finish(pid_t child) {
  int status = 0;
  rusage usage{};
  EXPECT_EQ(wait4(child, &status, 0, &usage), child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file("out"), read_file("err"),
          usage.ru_maxrss};
}

inline Outcome run(const Words& arguments, const Words& settings = {},
                   const char* program = CAPSTAN_PROGRAM) {
  return finish(start(arguments, settings, program));
}

/// Runs a copy of the command that has no libexec.
inline Outcome run_alone(const Words& arguments) {
  std::filesystem::create_directory("bin");
  std::filesystem::copy_file(CAPSTAN_PROGRAM, "bin/capstan");
  return run(arguments, {}, "bin/capstan");
}

/// A pipe that all descendants inherit, so that it closes when the last of them has gone.
class Witness {
 public:
  Witness() { EXPECT_EQ(pipe(ends_), 0); }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness() { close(ends_[0]); }

  /// Starts the command with the pipe's descriptor in WITNESS. Once only.
  pid_t watch(const Words& arguments) {
    const pid_t child = start(arguments, {"WITNESS=" + std::to_string(ends_[1])});
    close(ends_[1]);
    return child;
  }

  /// Waits for a byte. False if none can come.
  bool hear() {
    char byte = 0;
    return read(ends_[0], &byte, 1) == 1;
  }

  bool is_anyone_left() {
    fcntl(ends_[0], F_SETFL, O_NONBLOCK);
    errno = 0;
    while (hear()) continue;
    return errno == EAGAIN;
  }

 private:
  int ends_[2]{};
};

}  // namespace capstan::command_test
