#pragma once

#include "drivers/common/device/runtime.hpp"
#include "drivers/common/protocol.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace capstan::sim::device {

/// Maps device memory, all inaccessible, at the addresses that the client knows it by.
void map_device_memory(AddressRange range);

/// The process has the signal mask of whichever of the client's threads started it. Call before it has
/// others.
void unblock_faults();

/// Runs kernels with only the memory that each may reach accessible.
class Launcher {
 public:
  Launcher(const Runtime& runtime, AddressRange memory) : runtime_(runtime), memory_(memory) {}

  /// If the kernel faults, this asks the driver for the page, and ends the process if it is refused.
  LaunchReply launch(const LaunchRequest& request);

 private:
  struct Loaded {
    Owned<cl_program> program;
    std::map<std::string, Owned<cl_kernel>> kernels;
  };

  void load(const LaunchRequest& request);
  cl_kernel find_kernel(const LaunchRequest& request);
  void restrict_memory(const std::vector<AddressRange>& accessible);

  const Runtime& runtime_;
  AddressRange memory_;
  std::map<std::uint64_t, Loaded> loaded_;
  std::set<AddressRange> accessible_;
};

}  // namespace capstan::sim::device
