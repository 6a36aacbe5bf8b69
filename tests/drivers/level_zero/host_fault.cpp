#include "drivers/level_zero/host_fault.hpp"

#include "drivers/common/arena.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

namespace capstan::sim::level_zero {
namespace {

AddressRange watched;
struct sigaction earlier_action;

void on_host_fault(int number, siginfo_t* info, void* /*context*/) {
  const bool sent = info->si_code <= 0;
  if (!sent && address_of(info->si_addr) - watched.begin < watched.size) {
    constexpr std::string_view message =
        "capstan-sim: violation: the host touched device memory, freed memory or the page next to an "
        "allocation\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
  }
  // The instruction faults again, now into the earlier handler.
  sigaction(number, &earlier_action, nullptr);
  if (sent) raise(number);
}

}  // namespace

void explain_host_faults(AddressRange arena) {
  if (watched.size != 0) return;
  watched = arena;
  struct sigaction action{};
  action.sa_sigaction = on_host_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_action);
}

}  // namespace capstan::sim::level_zero
