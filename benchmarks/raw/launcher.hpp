#pragma once

#include "cases/workload.hpp"
#include "raw/buffer.hpp"
#include "raw/session.hpp"

#include <cstddef>
#include <deque>
#include <optional>

namespace capstan::bench::raw {

/// A session, the kernel, and the counters that it adds to.
class Launcher {
 public:
  Launcher(const Device& device, MemoryKind kind, std::size_t counters = 1, const char* kernel = kernel_name);
  Launcher(Session session, MemoryKind kind, std::size_t counters = 1, const char* kernel = kernel_name);

  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] Buffer& counter(std::size_t index = 0) { return counters_[index]; }

  /// Makes this many more device allocations, and declares that the kernel may reach them all.
  void declare_bystanders(std::size_t count);

  /// Sets the last argument of the kernel named `scratch_kernel_name`.
  void bind_scratch(const Buffer& scratch) { set_pointer(2, scratch); }

  /// Returns the launch's ticket.
  Word launch(std::size_t index = 0, const Sync& sync = {});

  /// Checks a counter in shared memory by reading it in place.
  void read(std::size_t index) const { ledger_.check(index, *counters_[index].data()); }

  /// Checks every counter by copying it to the host.
  void verify();

 private:
  void bind(std::size_t index);
  void set_pointer(cl_uint argument, const Buffer& buffer);

  Session session_;
  std::deque<Buffer> counters_;
  std::deque<Buffer> bystanders_;
  OwnedKernel kernel_;
  Ledger ledger_;
  std::optional<std::size_t> bound_;  ///< The counter that the kernel's first argument points to.
};

}  // namespace capstan::bench::raw
