#pragma once

#include "drivers/level_zero/device.hpp"
#include "drivers/level_zero/history.hpp"
#include "drivers/level_zero/overlay.hpp"

#include <set>

namespace capstan::sim::level_zero {

struct Context : Object {
  using Handle = ze_context_handle_t;
  static constexpr const char* kind = "context";

  Devices devices;  ///< Empty for all.
  std::uint64_t generation = 0;
  bool faulted = false;  ///< One of its commands failed.

  Overlay overlay;
  /// Writes that the host knows to have run but cannot see. What it submits or signals next comes after them.
  History observed;
  /// The sequence numbers of unfinished launches that may reach memory which they were not passed.
  std::set<std::uint64_t> indirect_launches;

  bool lost() const;
  void require_working() const { require(!lost(), ZE_RESULT_ERROR_DEVICE_LOST); }

  /// lookup() for a device that must be one of this context's.
  std::shared_ptr<Device> lookup_device(ze_device_handle_t device_handle) const;
};

/// lookup() for a call that a lost context refuses.
std::shared_ptr<Context> lookup_working(ze_context_handle_t handle);

}  // namespace capstan::sim::level_zero
