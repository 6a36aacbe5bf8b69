#pragma once

#include "drivers/common/arena.hpp"
#include "drivers/common/protocol.hpp"

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace capstan::sim {

/// The processes that compile and run kernels. Page protection is per process, so each serves one request
/// at a time; they start on demand. Thread-safe. Calls block, so hold no lock.
class DevicePool {
 public:
  /// Given the address at which a kernel faulted, the pages to open so that it goes on, if any.
  using Pager = std::function<std::optional<AddressRange>(const void*)>;

  explicit DevicePool(const Arena& arena);
  ~DevicePool();

  BuildReply build(Executor executor, const BuildRequest& request);
  LaunchReply launch(const Executable& executable, LaunchRequest request, const Pager& pager = {});

 private:
  class Process;
  class Lease;

  const Arena& arena_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::map<Executor, std::vector<std::unique_ptr<Process>>> idle_;
  std::size_t leased_ = 0;
};

}  // namespace capstan::sim
