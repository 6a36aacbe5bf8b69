#pragma once

#include "cases/transfer_work.hpp"
#include "cases/workload.hpp"
#include "harness/side.hpp"

#include <capstan/device.hpp>

#include <cstddef>

// The baselines, written in plain OpenCL. Each makes a context of its own on the same hardware as `device`,
// uses the memory model that Capstan uses there, and sets only the arguments that change.
namespace capstan::bench::raw {

/// The access that maps of coarse-grain memory ask for.
enum class MapFor { reading, reading_and_writing };

SidePtr launch(const Device& device);
SidePtr launch_with_event(const Device& device);
SidePtr launch_and_finish(const Device& device);

/// A launch on each of two threads. They share a context, and each has a queue and a kernel.
SidePtr launch_on_two_threads(const Device& device);

/// A driver allocation, a launch that uses it, `clFinish`, and a free.
SidePtr launch_with_temporary(const Device& device);

/// A launch of a kernel to which this many separate device allocations have been declared, once.
SidePtr launch_declaring(const Device& device, std::size_t allocations);

/// A launch on the next of this many separate shared allocations, then a host read. Coarse-grain memory is
/// unmapped before the launch and has a blocking map after it; other memory needs only `clFinish`.
SidePtr launch_and_read(const Device& device, std::size_t allocations, MapFor map_for);

/// A launch, a barrier whose event has the callback, and a barrier on a user event that the callback
/// completes.
SidePtr launch_and_callback_between_barriers(const Device& device);

/// A launch whose event a thread waits for. The thread runs the callback, then completes a user event that is
/// in the next command's wait list.
SidePtr launch_and_callback_on_thread(const Device& device, CallbackReads reads);

/// A copy from the device memory of `peer` to that of `device`, in a context of both.
SidePtr copy_from_peer(const Device& device, const Device& peer, std::size_t bytes);

/// A blocking read of device memory in one context, then a blocking write to another. The host memory between
/// them is ordinary, and has been touched.
SidePtr read_back_and_write(const Device& device, std::size_t bytes);

/// A blocking copy. Pinned memory is a `PinnedBuffer`.
SidePtr copy(const Device& device, const Transfer& transfer);

SidePtr fill_by_driver(const Device& device, const Fill& fill);

/// A kernel that stores a `uint4` for each work-item. The pattern must be a word.
SidePtr fill_by_kernel(const Device& device, const Fill& fill);

/// A copy for each row.
SidePtr copy_rows(const Device& device, const Rectangle& rectangle);

/// A step of `AppState`'s loop, with two driver allocations and frees, vectors and blocking copies.
SidePtr plain_app(const Device& device, std::size_t words);

/// The same with buffer objects, whatever the memory model.
SidePtr plain_app_with_buffers(const Device& device, std::size_t words);

/// The step with all memory allocated and all arguments set beforehand, pinned arrays, and one wait.
SidePtr tuned_app(const Device& device, std::size_t words);

}  // namespace capstan::bench::raw
