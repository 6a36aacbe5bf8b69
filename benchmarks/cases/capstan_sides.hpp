#pragma once

#include "cases/workload.hpp"
#include "harness/side.hpp"

#include <capstan/device.hpp>

#include <cstddef>

// The operations on Capstan's public API. Each side makes a new context on the device. Launches have
// `Reach::arguments` unless the name says otherwise.
namespace capstan::bench {

/// What the host waits on after a launch.
enum class Wait { finish, event };

SidePtr launch(const Device& device);
SidePtr launch_with_event(const Device& device);
SidePtr launch_and_finish(const Device& device);

/// A launch on each of two threads. They share a context, and each has a queue and a kernel.
SidePtr launch_on_two_threads(const Device& device);

/// A launch with `Reach::any`, while this many device allocations are live.
SidePtr launch_reaching_any(const Device& device, std::size_t allocations);

/// A launch on the next of this many shared allocations, a wait, and a host read of the result.
SidePtr launch_and_read(const Device& device, std::size_t allocations, Wait wait);

SidePtr launch_and_callback(const Device& device, CallbackReads reads);

/// A launch and a callback, submitted this many at a time behind a blocked callback that is then released.
SidePtr launch_and_callback_pending(const Device& device, std::size_t pending);

}  // namespace capstan::bench
