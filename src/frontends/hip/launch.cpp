#include "launch.hpp"

#include "entry.hpp"
#include "mirror.hpp"
#include "stream.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace capstan::hip {
namespace {

Arguments packed_arguments(void* const* extra) {
  const void* buffer = nullptr;
  const std::size_t* size = nullptr;
  for (; *extra != HIP_LAUNCH_PARAM_END && *extra != nullptr; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = extra[1];
    } else {
      require(*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE, hipErrorInvalidValue, "`extra` has an unknown key");
      size = static_cast<const std::size_t*>(extra[1]);
    }
  }
  const std::size_t bytes = size != nullptr ? *size : 0;
  require(buffer != nullptr || bytes == 0, hipErrorInvalidValue, "`extra` has a size and no buffer");
  return {.packed = std::span{static_cast<const std::byte*>(buffer), bytes}};
}

bool is_within(const dim3& size, const std::array<unsigned, 3>& most) noexcept {
  return size.x - 1 < most[0] && size.y - 1 < most[1] && size.z - 1 < most[2];  // Zero wraps around.
}

[[noreturn]] void refuse_size(hipError_t code, const char* what, const dim3& size, const std::string& limit) {
  fail(code, std::string{what} + " is " + std::to_string(size.x) + " x " + std::to_string(size.y) + " x " +
                 std::to_string(size.z) + ", and " + limit);
}

/// Whether only the launch can tell that the block has too many registers or too much shared memory.
bool may_lack_resources(const Submission& launch, const KernelProperties& kernel) {
  const Range& block = launch.config.local;
  const std::size_t threads = block[0] * block[1] * block[2];
  return kernel.may_take_larger_groups && (threads > kernel.max_work_group_size || launch.shared_bytes != 0);
}

/// What a pointer lies in, or else is the end of.
std::optional<Memory> memory_around(const std::byte* pointer) {
  std::optional<Memory> memory = find_memory(pointer);
  if (!memory && pointer != nullptr) memory = find_memory(pointer - 1);
  return memory;
}

/// For a device that cannot reach some of HIP's host memory. Pointers to that are made to point into its
/// mirror.
[[gnu::noinline]] void launch_mirrored(const Function& function, const Submission& submission,
                                       const Arguments& arguments) {
  const Device& device = submission.stream.device();
  std::vector<std::byte> packed = arguments.packed_copy(function);
  std::vector<const void*> pointers;
  bool reaches_all = function.follows_pointers();
  for (const std::size_t place : function.pointer_places()) {
    const void*& pointer = pointers.emplace_back();
    std::memcpy(static_cast<void*>(&pointer), &packed[place], sizeof(pointer));
    if (const std::optional<Memory> memory = memory_around(static_cast<const std::byte*>(pointer))) {
      pointer = device_address(*memory, pointer, device);
      std::memcpy(&packed[place], static_cast<const void*>(&pointer), sizeof(pointer));
    } else if (pointer != nullptr) {
      reaches_all = true;  // An index may lead from it into any allocation.
    }
  }

  std::vector<std::shared_ptr<Mirror>> mirrors = mirrors_for(device);
  std::erase_if(mirrors, [&](const std::shared_ptr<Mirror>& mirror) {
    return !reaches_all &&
           std::ranges::none_of(pointers, [&](const void* pointer) { return mirror->holds(pointer); });
  });
  Mirror::surround(mirrors, submission.queue, [&] { function.launch_packed(submission, packed); });
}

}  // namespace

Arguments Arguments::in_either_form(void* const* values, void* const* extra) {
  require(values == nullptr || extra == nullptr, hipErrorInvalidValue,
          "the arguments are given in both forms");
  return extra != nullptr ? packed_arguments(extra) : Arguments{values};
}

std::vector<std::byte> Arguments::packed_copy(const Function& function) const {
  if (!packed) return function.pack(values);
  const std::span<const std::byte> bytes = function.checked(*packed);
  return {bytes.begin(), bytes.end()};
}

void check_shape(const CallConfiguration& call, const LaunchLimits& limits, const Function& function,
                 hipError_t code) {
  const KernelProperties& kernel = function.kernel().properties();
  const std::size_t threads = std::size_t{call.block.x} * call.block.y * call.block.z;
  if (!is_within(call.grid, limits.grid)) [[unlikely]]
    refuse_size(code, "the grid", call.grid, "each must be from 1 to maxGridSize");
  if (!is_within(call.block, limits.block) || threads > limits.threads) [[unlikely]]
    refuse_size(code, "the block", call.block,
                "must be within maxThreadsDim and have 1 to " + std::to_string(limits.threads) + " threads");
  if (threads > function.max_threads()) [[unlikely]]
    refuse_size(
        hipErrorInvalidValue, "the block", call.block,
        "the kernel's __launch_bounds__ allow " + std::to_string(function.max_threads()) + " threads");
  if (threads > kernel.max_work_group_size && !kernel.may_take_larger_groups) [[unlikely]]
    refuse_size(hipErrorLaunchOutOfResources, "the block", call.block,
                "the kernel takes " + std::to_string(kernel.max_work_group_size) + " threads");
  require(call.shared_bytes <= limits.shared_bytes &&
              kernel.local_memory_bytes <= limits.shared_bytes - call.shared_bytes,
          hipErrorInvalidValue, "the static and dynamic shared memory exceed sharedMemPerBlockOptin");
}

void check_cooperation(const CallConfiguration& call, const Device& device, const Function& function) {
  const DeviceProperties& facts = device.handle().properties();
  require(facts.compute_unit.has_value(), hipErrorNotSupported,
          "the device has no cooperative launches; end the kernel where the grid would synchronize, and "
          "launch another");
  const std::size_t threads = std::size_t{call.block.x} * call.block.y * call.block.z;
  const std::size_t most = facts.compute_units * function.active_blocks(threads, call.shared_bytes);
  if (std::size_t{call.grid.x} * call.grid.y * call.grid.z > most)
    refuse_size(hipErrorCooperativeLaunchTooLarge, "the grid", call.grid,
                "the device runs " + std::to_string(most) + " such blocks at once");
}

void submit_launch(const Function& function, const Submission& submission, const Arguments& arguments) {
  try {
    if (submission.stream.device().mirrored_ranges.load(std::memory_order_relaxed) != 0) [[unlikely]]
      return launch_mirrored(function, submission, arguments);
    arguments.packed ? function.launch_packed(submission, *arguments.packed)
                     : function.launch(submission, arguments.values);
  } catch (const Error& error) {
    if (error.code() == Errc::driver_error && may_lack_resources(submission, function.kernel().properties()))
      fail(hipErrorLaunchOutOfResources, error.what());
    if (error.code() == Errc::out_of_range && submission.config.cooperative)
      fail(hipErrorCooperativeLaunchTooLarge, error.what());
    throw;
  }
}

bool may_reach_mirror(const Function& function, std::span<const std::byte> packed, const Device& device) {
  if (device.mirrored_ranges.load() == 0) return false;
  return function.follows_pointers() ||
         std::ranges::any_of(function.pointer_places(), [&](std::size_t place) {
           const std::byte* pointer = nullptr;
           std::memcpy(static_cast<void*>(&pointer), &packed[place], sizeof(pointer));
           if (pointer == nullptr) return false;
           const std::optional<Memory> memory = memory_around(pointer);
           return !memory || memory->needs_mirror_on(device) || host_address(pointer) != pointer;
         });
}

}  // namespace capstan::hip
