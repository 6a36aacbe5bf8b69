#pragma once

#include "scratch.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>

#include <string>
#include <utility>
#include <vector>

namespace heat::test {

/// Runs a command, expects the exit status, and returns all that it printed.
inline std::string run_command(std::vector<std::string> words, int expected_status) {
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, words.front().c_str(), &actions, nullptr, argv.data(), environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);

  std::string printed = read_file("log");
  EXPECT_TRUE(testing::ExitedWithCode{expected_status}(status)) << "status " << status << '\n' << printed;
  return printed;
}

/// The same for heat.
inline std::string run(std::vector<std::string> arguments, int expected_status = 0) {
  arguments.insert(arguments.begin(), HEAT_PROGRAM);
  return run_command(std::move(arguments), expected_status);
}

inline double number_after(const std::string& label, const std::string& text) {
  return std::stod(text.substr(text.find(label)).substr(label.size()));
}

}  // namespace heat::test
