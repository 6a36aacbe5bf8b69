#include "support/process.hpp"

#include "support/failure.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>
#include <cstring>

namespace capstan::tool {
namespace {

/// Turns this process into the command. Returns, with `errno` set, only if that fails.
void execute(Command command) {
  for (const auto& [name, value] : command.environment) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread
    if ((value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str())) != 0) return;
  }
  std::vector<char*> arguments(command.arguments.size() + 1);
  for (std::size_t i = 0; i < command.arguments.size(); ++i) arguments[i] = command.arguments[i].data();
  execvp(command.arguments.front().c_str(), arguments.data());
}

/// The same for a forked child.
void become(const Command& command, const Attachment& attachment, const sigset_t& mask, pid_t parent) {
  if (attachment.isolated) {
    if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) return;
    const Descriptor nothing{open("/dev/null", O_RDONLY)};
    if (dup2(nothing.get(), STDIN_FILENO) < 0) return;
  }
  if (dup2(attachment.out, STDOUT_FILENO) < 0 || dup2(attachment.err, STDERR_FILENO) < 0) return;
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  execute(command);
}

[[noreturn]] void throw_cannot_run(const Command& command, int code) {
  throw Failure{code == ENOENT ? status::not_found : status::cannot_run,
                "cannot run '" + command.arguments.front() + "': " + std::generic_category().message(code)};
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("pipe2");
  reader = Descriptor{ends[0]};
  writer = Descriptor{ends[1]};
}

HeldSignals::HeldSignals() {
  std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, children would leave no status.
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held, signal);  // As under nohup.
  }
  descriptor_ = Descriptor{signalfd(-1, &held, SFD_CLOEXEC)};
  if (descriptor_.get() < 0) throw_errno("signalfd");
  pthread_sigmask(SIG_BLOCK, &held, &former_mask_);
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &former_mask_, nullptr); }

HeldSignals::Signal HeldSignals::take() {
  signalfd_siginfo taken{};
  while (read(descriptor(), &taken, sizeof taken) < 0) {
    if (errno != EINTR) throw_errno("reading a signal");
  }
  return {static_cast<int>(taken.ssi_signo), taken.ssi_code == SI_KERNEL};
}

pid_t spawn(const Command& command, const Attachment& attachment, const HeldSignals& signals) {
  Pipe errors;  // Closed by a successful exec.
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw_errno("fork");
  if (child == 0) {
    become(command, attachment, signals.former_mask(), parent);
    const int code = errno;
    [[maybe_unused]] const ssize_t written = write(errors.writer.get(), &code, sizeof code);
    _exit(status::cannot_run);
  }
  errors.writer = Descriptor{};
  int code = 0;
  if (read(errors.reader.get(), &code, sizeof code) <= 0) return child;
  waitpid(child, nullptr, 0);
  throw_cannot_run(command, code);
}

void replace_with(const Command& command) {
  execute(command);
  throw_cannot_run(command, errno);
}

int run_in_foreground(const Command& command, const Attachment& attachment) {
  HeldSignals signals;
  const pid_t child = spawn(command, attachment, signals);
  int result = 0;
  while (waitpid(child, &result, WNOHANG) == 0) {
    const HeldSignals::Signal signal = signals.take();
    if (signal.number != SIGCHLD && !signal.is_from_terminal) kill(child, signal.number);
  }
  return result;
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

}  // namespace capstan::tool
