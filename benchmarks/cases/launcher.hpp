#pragma once

#include "cases/workload.hpp"

#include <capstan/context.hpp>
#include <capstan/program.hpp>
#include <capstan/queue.hpp>

#include <cstddef>
#include <vector>

namespace capstan::bench {

/// From what the raw side builds. On OpenCL that is source, where SPIR-V would narrow `Reach::any`.
inline Program build_ticket_program(const Device& device) {
  return device.backend() == Backend::opencl ? Program::from_source(device, ticket_program().source)
                                             : Program::from_embedded(device, ticket_program());
}

/// A queue in a new context, the kernel, and the counters that it adds to.
class Launcher {
 public:
  Launcher(const Device& device, MemoryKind kind, std::size_t counters = 1, const char* kernel = kernel_name)
      : Launcher{Context{device}, kind, counters, kernel} {}

  /// On the first device of an existing context.
  Launcher(const Context& context, MemoryKind kind, std::size_t counters = 1,
           const char* kernel = kernel_name)
      : queue_{context.devices().front()},
        kernel_{build_ticket_program(queue_.device()).kernel(kernel)},
        ledger_{counters} {
    for (std::size_t index = 0; index < counters; ++index) {
      counters_.push_back(queue_.device().allocate<Word>(allocation_bytes / sizeof(Word), kind));
      queue_.fill(counters_.back().data(), 0, 1);
    }
    queue_.finish();
  }

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] LaunchConfig& config() { return config_; }
  [[nodiscard]] const Word* counter(std::size_t index = 0) const { return counters_[index].data(); }

  /// Returns the launch's ticket. `more` are the kernel's arguments after the ticket.
  template <class... Arguments>
  Word launch(std::size_t index = 0, const Arguments&... more) {
    const Word ticket = ledger_.issue(index);
    queue_.launch(kernel_, config_, counters_[index], ticket, more...);
    return ticket;
  }

  /// Checks a counter in shared memory by reading it in place.
  void read(std::size_t index) const { ledger_.check(index, *counter(index)); }

  /// Checks every counter by copying it to the host.
  void verify() const {
    for (std::size_t index = 0; index < counters_.size(); ++index) {
      Word found = 0;
      queue_.copy(&found, counter(index), 1);
      queue_.finish();
      ledger_.check(index, found);
    }
  }

 private:
  Queue queue_;
  Kernel kernel_;
  LaunchConfig config_{.global = 1, .local = 1, .reach = Reach::arguments};
  std::vector<Allocation<Word>> counters_;
  Ledger ledger_;
};

}  // namespace capstan::bench
