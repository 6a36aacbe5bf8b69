#include "backends/intel_gpu.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace capstan::backend {

bool is_intel_gpu(const DeviceProperties& properties) noexcept {
  constexpr std::uint32_t intel = 0x8086;
  return properties.vendor_id == intel && properties.type == DeviceType::gpu;
}

void add_gpu_quirks(DeviceInfo& info) noexcept {
  const DeviceCapabilities& can = info.capabilities;
  Quirks& quirks = info.quirks;
  if (can.memory_model == MemoryModel::usm && info.properties.type == DeviceType::gpu &&
      !can.shared_concurrency.concurrent_access) {
    quirks.shared_in_host_memory = info.properties.is_integrated && can.host_concurrency.kernel_atomics;
    quirks.whole_shared_moves = !quirks.shared_in_host_memory;
    // Memory moves when a command is submitted, which must not be before the callback that writes it.
    if (quirks.whole_shared_moves) quirks.host_held_callbacks = true;
  }
  if (!is_intel_gpu(info.properties)) return;

  quirks.brittle_spirv = quirks.unordered_staging = true;
  quirks.svm_arguments_only = !can.system_memory;
  // The driver cuts sizes, offsets and counts of groups to 32 bits without an error, its fills' too.
  info.max_global_size = std::numeric_limits<std::uint32_t>::max();
  for (std::size_t& count : info.properties.max_work_group_count)
    count = std::min(count, info.max_global_size);
  info.max_fill_bytes = std::size_t{1} << 31U;
  info.fill_alignment = 4;  // Drivers of 2022 fill two bytes wrongly from any other address.
  // The OpenCL driver aborts the process if this rounding takes a launch past the limit.
  info.local_argument_step = 1024;
}

}  // namespace capstan::backend
