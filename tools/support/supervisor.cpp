#include "support/supervisor.hpp"

#include "support/capture.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

namespace capstan::tool {
namespace {

using Clock = std::chrono::steady_clock;

}  // namespace

class Supervisor::Child {
 public:
  Child(const Job& job, const HeldSignals& signals)
      : id_{job.id},
        limit_{job.limit},
        out_{job.kept_bytes, false},
        err_{job.kept_bytes, job.errors == Errors::shown} {
    const Descriptor out = out_.take_writer();
    const Descriptor err = err_.take_writer();
    const int errors = job.errors == Errors::with_output ? out.get() : err.get();
    pid_ = spawn(job.command, {.out = out.get(), .err = errors, .isolated = true}, signals);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Kills the group and reaps it. A process that is stuck inside a kernel driver cannot die, and is left.
  ~Child() {
    kill(-pid_, SIGKILL);
    const Clock::time_point give_up = Clock::now() + std::chrono::seconds{5};
    for (pid_t reaped = 0; reaped >= 0 && Clock::now() < give_up;) {
      reaped = waitpid(-pid_, nullptr, WNOHANG);
      if (reaped == 0) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }

  [[nodiscard]] Seconds time_left() const {
    return limit_ ? *limit_ - Seconds{Clock::now() - start_} : Seconds::max();
  }
  [[nodiscard]] std::array<int, 2> readers() const { return {out_.reader(), err_.reader()}; }

  /// Reads its output, and says how it ended if it has.
  std::optional<Ending> look() {
    siginfo_t state{};
    // It stays a zombie for now, so that no other group can get its id before the kill.
    if (waitid(P_PID, static_cast<id_t>(pid_), &state, WEXITED | WNOHANG | WNOWAIT) != 0)
      throw_errno("waitid");
    out_.read_some();
    err_.read_some();
    Ending::Cause cause = state.si_code == CLD_EXITED ? Ending::Cause::exit : Ending::Cause::signal;
    if (state.si_pid == 0) {
      if (time_left() > Seconds::zero()) return std::nullopt;
      cause = Ending::Cause::time_limit;
    }
    return Ending{id_, cause, state.si_status, Clock::now() - start_, out_.text(), err_.text()};
  }

 private:
  std::size_t id_;
  std::optional<Seconds> limit_;
  Capture out_;
  Capture err_;
  Clock::time_point start_ = Clock::now();
  pid_t pid_ = 0;
};

std::string Ending::describe() const {
  if (cause == Cause::exit) return "exited with status " + std::to_string(code);
  if (cause == Cause::signal) return "was killed by " + signal_name(code);
  return "was still running after " + format_time(time.count());
}

// Orphans become this process's children, so that it can wait until a whole group is gone.
Supervisor::Supervisor() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

Supervisor::~Supervisor() = default;

void Supervisor::start(const Job& job) { children_.emplace_back(job, signals_); }

std::size_t Supervisor::running() const { return children_.size(); }

Ending Supervisor::next() {
  for (;;) {
    std::vector<pollfd> watched{{signals_.descriptor(), POLLIN, 0}};
    Seconds patience = std::chrono::hours{1};
    for (auto child = children_.begin(); child != children_.end(); ++child) {
      if (std::optional<Ending> ending = child->look()) {
        children_.erase(child);
        return *ending;
      }
      for (const int reader : child->readers()) watched.push_back({reader, POLLIN, 0});
      patience = std::clamp(child->time_left(), Seconds::zero(), patience);
    }
    const auto milliseconds = static_cast<int>(std::ceil(patience.count() * 1e3));
    if (poll(watched.data(), watched.size(), milliseconds) < 0 && errno != EINTR) throw_errno("poll");
    if (watched.front().revents == 0) continue;
    if (const int signal = signals_.take().number; signal != SIGCHLD) throw Interrupted{signal};
  }
}

Ending supervise(const Job& job) {
  Supervisor supervisor;
  supervisor.start(job);
  return supervisor.next();
}

}  // namespace capstan::tool
