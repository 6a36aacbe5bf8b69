#pragma once

#include <capstan/detail/api.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace capstan {

/// The driver interface behind a device.
enum class Backend { opencl, level_zero };

/// What sort of hardware a device is.
enum class DeviceType { cpu, gpu, accelerator };

/// Where a device's memory comes from. Programs behave the same on all three.
enum class MemoryModel {
  usm,               ///< Unified shared memory.
  fine_grain_svm,    ///< OpenCL shared virtual memory that the driver keeps coherent.
  coarse_grain_svm,  ///< OpenCL shared virtual memory that Capstan keeps coherent.
};

/// The enumerator's name. For backends and types, it is also the word that selectors use.
CAPSTAN_API std::string_view to_string(Backend value) noexcept;
CAPSTAN_API std::string_view to_string(DeviceType value) noexcept;
CAPSTAN_API std::string_view to_string(MemoryModel value) noexcept;

/// What a device is, and its limits.
struct DeviceProperties {
  std::string name;
  std::string vendor;
  std::uint32_t vendor_id = 0;  ///< The PCI or Khronos vendor id.
  std::string platform;         ///< The name of the driver's platform.
  std::string driver_version;
  Backend backend = Backend::opencl;
  DeviceType type = DeviceType::cpu;
  std::uint32_t compute_units = 0;
  std::uint32_t clock_mhz = 0;
  std::uint64_t global_memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  std::uint64_t local_memory_bytes = 0;  ///< For one work-group.
  std::size_t max_argument_bytes = 0;    ///< For all arguments of one launch.
  std::size_t max_work_group_size = 0;
  std::array<std::size_t, 3> max_work_group_extent{};  ///< The largest local size in each dimension.
};

/// What a device can do.
struct DeviceCapabilities {
  MemoryModel memory_model = MemoryModel::usm;
  bool opencl_c = false;                  ///< Builds OpenCL C source.
  bool spirv = false;                     ///< Builds SPIR-V.
  bool specialization_constants = false;  ///< Takes `BuildOptions::constants`.
  bool fp16 = false;
  bool fp64 = false;
  bool int64_atomics = false;
  bool global_offset = false;           ///< Takes `LaunchConfig::offset`.
  bool shared_across_devices = false;   ///< Kernels can use shared memory of the context's other devices.
  bool queue_priority = false;          ///< The driver hears of `QueueOptions::priority`.
  bool partition = false;               ///< `Device::partition` works.
  std::vector<std::string> extensions;  ///< The driver's extensions, by its own names.
};

/// What one device can do with the device memory of another.
struct PeerSupport {
  bool access = false;   ///< Its kernels can use that memory, once peer access has been enabled.
  bool atomics = false;  ///< Their atomic operations on it are atomic across both devices.
  bool direct_copy =
      false;           ///< The driver copies it on this device's queues. Otherwise Capstan relays copies.
  std::string reason;  ///< Why not, for the first of these that is false. Empty if all are true.
};

/// A driver fault that Capstan works around.
struct Quirk {
  std::string name;    ///< As `CAPSTAN_QUIRKS` spells it.
  std::string reason;  ///< The fault, and what Capstan does about it.
};

/// A device, a platform or a whole backend that Capstan cannot use.
struct UnusableDevice {
  Backend backend = Backend::opencl;
  std::string selector;  ///< Such as "opencl:1". Empty for a platform or a backend.
  std::string name;
  std::string reason;
};

}  // namespace capstan
