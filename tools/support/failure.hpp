#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace capstan::tool {

/// Exit statuses. Those from 125 on are the ones of `env` and of shells.
namespace status {
constexpr int success = 0;
constexpr int failed = 1;
constexpr int usage = 2;
constexpr int no_device = 3;
constexpr int not_installed = 4;
constexpr int trace_failed = 125;
constexpr int cannot_run = 126;
constexpr int not_found = 127;
constexpr int signalled = 128;  ///< Plus the signal.
}  // namespace status

/// Ends the command with a message and a status.
class Failure : public std::runtime_error {
 public:
  Failure(int status, const std::string& message) : std::runtime_error{message}, status_{status} {}
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  int status_;
};

/// Unwinds the command, which then dies of the signal.
struct Interrupted {
  int signal;
};

[[noreturn]] inline void throw_errno(const std::string& what) {
  throw std::system_error{errno, std::generic_category(), what};
}

}  // namespace capstan::tool
