#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

/// Child processes. Only for a process with one thread, so never after a driver was loaded.
namespace capstan::tool {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

/// While it lives, SIGCHLD and the signals that would end the command wait in a descriptor.
class HeldSignals {
 public:
  struct Signal {
    int number;
    bool is_from_terminal;  ///< Then the whole foreground group has had it.
  };

  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] const sigset_t& former_mask() const { return former_mask_; }

  /// Waits for the next one.
  Signal take();

 private:
  sigset_t former_mask_{};
  Descriptor descriptor_;
};

struct Command {
  std::vector<std::string> arguments;  ///< The first is the program, found as a shell would find it.
  std::map<std::string, std::optional<std::string>> environment{};  ///< Variables to set, or to remove.
};

struct Attachment {
  int out = STDOUT_FILENO;
  int err = STDERR_FILENO;
  bool isolated = false;  ///< In a process group of its own, with no input, and killed if the command dies.
};

/// Starts a child. Throws a `Failure` with `status::not_found` or `status::cannot_run`.
pid_t spawn(const Command& command, const Attachment& attachment, const HeldSignals& signals);

/// Runs the command in place of this process. Throws as `spawn` does.
[[noreturn]] void replace_with(const Command& command);

/// Runs a child on the command's terminal, passes signals on to it, and gives its status as `waitpid` does.
int run_in_foreground(const Command& command, const Attachment& attachment);

/// Such as "SIGSEGV".
std::string signal_name(int signal);

}  // namespace capstan::tool
