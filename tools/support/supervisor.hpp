#pragma once

#include "support/process.hpp"

#include <chrono>
#include <cstddef>
#include <list>
#include <optional>
#include <string>

namespace capstan::tool {

using Seconds = std::chrono::duration<double>;

/// Where a job's stderr goes.
enum class Errors { with_output, apart, shown };

struct Job {
  Command command;
  std::optional<Seconds> limit{};
  Errors errors = Errors::apart;
  std::size_t kept_bytes = std::size_t{16} << 20;  ///< Of each stream. Beyond that, its middle is left out.
  std::size_t id = 0;
};

struct Ending {
  enum class Cause { exit, signal, time_limit };

  std::size_t id = 0;
  Cause cause = Cause::exit;
  int code = 0;  ///< The exit status or the signal.
  Seconds time{};
  std::string out{};
  std::string err{};

  [[nodiscard]] bool exited_with(int status) const { return cause == Cause::exit && code == status; }

  /// Such as "was killed by SIGSEGV".
  [[nodiscard]] std::string describe() const;
};

/// Runs jobs, each in a process group that is killed when the job ends or the supervisor does.
class Supervisor {
 public:
  Supervisor();
  ~Supervisor();

  void start(const Job& job);
  [[nodiscard]] std::size_t running() const;

  /// Waits until one of the running jobs ends. Throws `Interrupted` at a signal such as Ctrl-C's.
  Ending next();

 private:
  class Child;

  HeldSignals signals_;
  std::list<Child> children_;
};

/// Runs one job to its end.
Ending supervise(const Job& job);

}  // namespace capstan::tool
