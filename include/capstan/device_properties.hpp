#pragma once

#include <capstan/detail/api.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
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

/// @{
/// The enumerator's name. For backends and types, it is also the word that selectors use.
CAPSTAN_API std::string_view to_string(Backend value) noexcept;
CAPSTAN_API std::string_view to_string(DeviceType value) noexcept;
CAPSTAN_API std::string_view to_string(MemoryModel value) noexcept;
/// @}

/// Where a device is on the PCI bus.
struct PciAddress {
  std::uint32_t domain = 0;    ///< Also called the segment.
  std::uint32_t bus = 0;       ///< Within the domain.
  std::uint32_t device = 0;    ///< On the bus.
  std::uint32_t function = 0;  ///< Of that device.

  /// Compares all four parts.
  bool operator==(const PciAddress&) const = default;
};

/// Elements in a vector of each scalar type. Zero for a type that the device lacks.
struct VectorWidths {
  std::uint32_t int8 = 0;   ///< For `char`.
  std::uint32_t int16 = 0;  ///< For `short`.
  std::uint32_t int32 = 0;  ///< For `int`.
  std::uint32_t int64 = 0;  ///< For `long`.
  std::uint32_t fp16 = 0;   ///< For `half`.
  std::uint32_t fp32 = 0;   ///< For `float`.
  std::uint32_t fp64 = 0;   ///< For `double`.
};

/// A device's largest images, in pixels, and how many a kernel can take.
struct ImageLimits {
  std::size_t size_1d = 0;                 ///< The width.
  std::array<std::size_t, 2> size_2d{};    ///< The width and the height.
  std::array<std::size_t, 3> size_3d{};    ///< The width, the height and the depth.
  std::size_t layers = 0;                  ///< Of an array, whose other sizes are those of one layer.
  std::uint32_t read_arguments = 0;        ///< Images that one kernel only reads.
  std::uint32_t write_arguments = 0;       ///< Images that one kernel only writes.
  std::uint32_t read_write_arguments = 0;  ///< Images that one kernel both reads and writes.
  std::uint32_t sampler_arguments = 0;     ///< Samplers of one kernel.
};

/// What one compute unit holds at a time, for all the work-groups that it runs together.
struct ComputeUnitLimits {
  std::uint32_t work_items = 0;            ///< The most that are resident.
  std::uint32_t work_groups = 0;           ///< The most that are resident.
  std::uint32_t registers = 0;             ///< Of 32 bits each.
  std::uint32_t local_memory_bytes = 0;    ///< Shared among the resident work-groups.
  std::uint32_t lanes = 1;                 ///< Work-items are placed in warps of this many.
  std::uint32_t register_banks = 1;        ///< A warp's registers all lie in one of these equal parts.
  std::uint32_t register_step = 1;         ///< A work-item gets a multiple of this many registers.
  std::uint32_t local_memory_step = 1;     ///< A work-group gets a multiple of this many bytes.
  std::uint32_t reserved_local_bytes = 0;  ///< The driver adds these for each work-group.
};

/// What a device is, and its limits. What the driver does not tell is empty, zero or false.
struct DeviceProperties {
  std::string name;                                    ///< As the driver gives it.
  std::string vendor;                                  ///< The name of the device's maker.
  std::uint32_t vendor_id = 0;                         ///< The PCI or Khronos vendor id.
  std::string platform;                                ///< The name of the driver's platform.
  std::string driver_version;                          ///< In the driver's own format.
  Backend backend = Backend::opencl;                   ///< The interface that drives it.
  DeviceType type = DeviceType::cpu;                   ///< What sort of hardware it is.
  std::uint32_t compute_units = 0;                     ///< Each runs whole work-groups.
  std::uint32_t clock_mhz = 0;                         ///< The highest clock rate.
  std::uint64_t global_memory_bytes = 0;               ///< All of its memory.
  std::uint64_t max_allocation_bytes = 0;              ///< For one allocation.
  std::uint64_t local_memory_bytes = 0;                ///< For one work-group.
  std::size_t max_argument_bytes = 0;                  ///< For all arguments of one launch.
  std::size_t max_work_group_size = 0;                 ///< The most work-items in one work-group.
  std::array<std::size_t, 3> max_work_group_extent{};  ///< The largest local size in each dimension.
  std::array<std::size_t, 3> max_work_group_count{};   ///< The most work-groups in each dimension.
  std::vector<std::uint32_t> sub_group_sizes{};        ///< The sizes that kernels can ask for.
  std::uint32_t max_sub_groups = 0;  ///< In one work-group. Zero if the device has no sub-groups.

  std::string platform_vendor{};                       ///< The name of the driver's maker.
  std::string api_version{};                           ///< Of the backend's specification, such as "3.0".
  std::string spirv_versions{};                        ///< Such as "SPIR-V_1.0 SPIR-V_1.1".
  std::optional<std::uint32_t> device_id{};            ///< The PCI device id.
  std::optional<std::array<std::uint8_t, 16>> uuid{};  ///< The same in every process.
  std::optional<PciAddress> pci_address{};             ///< Where it is on the bus.

  bool is_integrated = false;                       ///< Its memory is the host's.
  bool has_ecc = false;                             ///< Its memory corrects errors.
  bool has_dedicated_local_memory = false;          ///< Otherwise local memory is part of global memory.
  std::optional<std::uint32_t> memory_clock_mhz{};  ///< The memory's highest clock rate.
  std::optional<std::uint32_t> memory_bus_bits{};   ///< The width of the memory's bus.
  std::uint64_t cache_bytes = 0;                    ///< Of the cache for global memory.
  std::optional<std::uint32_t> cache_line_bytes{};  ///< Of that cache.
  std::uint64_t constant_memory_bytes = 0;          ///< For one argument in the constant address space.
  std::size_t printf_buffer_bytes = 0;              ///< For one launch's output.
  std::chrono::nanoseconds timer_resolution{};      ///< Of `EventTimes`, rounded up.
  std::optional<VectorWidths> preferred_vector_widths{};  ///< What kernels should use.
  std::optional<VectorWidths> native_vector_widths{};     ///< What its instructions take.

  /// The size of the sub-groups that Capstan gives translated SPIR-V where the driver has none: 32 on NVIDIA,
  /// and otherwise 1. Zero if it gives none.
  std::uint32_t emulated_sub_group_size = 0;

  /// The most local memory that a work-group of a kernel from SPIR-V may have. It exceeds
  /// `local_memory_bytes` only on an NVIDIA GPU of compute capability 9.0. There, if a kernel's own local
  /// memory and its `LocalMemory` arguments come near `local_memory_bytes` or pass it, the launch needs
  /// another build of the kernel for each size in whole KiB. The first such launch makes that build.
  std::uint64_t extended_local_memory_bytes = 0;

  /// The architecture of an Intel device, as its driver encodes it.
  std::optional<std::uint32_t> ip_version{};

  /// Known for NVIDIA's GPUs from compute capability 7.0. A device that has it takes cooperative launches.
  std::optional<ComputeUnitLimits> compute_unit{};

  std::optional<ImageLimits> images{};  ///< Empty if it has no images and samplers.
};

/// Which parts of IEEE 754 a device has for one floating-point type. All false for a type that it lacks.
struct FloatSupport {
  bool denormals = false;                ///< They are not flushed to zero.
  bool infinity_and_nan = false;         ///< It has infinities and quiet NaNs.
  bool round_to_nearest = false;         ///< It can round to the nearest even value.
  bool round_to_zero = false;            ///< It can round towards zero.
  bool round_to_infinity = false;        ///< It can round up and down.
  bool fused_multiply_add = false;       ///< It has one with a single rounding.
  bool rounded_divide_and_sqrt = false;  ///< They can be correctly rounded.
  bool in_software = false;              ///< The basic operations are emulated.
};

/// @{
/// Memory orders and scopes, from the weakest.
enum class MemoryOrder { relaxed, acquire_release, sequential };
enum class MemoryScope { work_group, device, system };
/// @}

/// The strongest order and the widest scope that kernels can use.
struct MemoryOrderSupport {
  MemoryOrder order = MemoryOrder::relaxed;     ///< Every weaker one works too.
  MemoryScope scope = MemoryScope::work_group;  ///< Every narrower one works too.
};

/// What a device promises for one kind of memory beyond the rule of `MemoryKind`.
struct ConcurrencySupport {
  bool concurrent_access = false;   ///< The host may use other bytes of an allocation while a kernel runs.
  bool concurrent_atomics = false;  ///< Atomic operations are atomic between the two.
  bool kernel_atomics = true;       ///< Kernels may use atomic operations on it at all.
};

/// What a device can do.
struct DeviceCapabilities {
  MemoryModel memory_model = MemoryModel::usm;  ///< Where its allocations come from.
  bool opencl_c = false;                        ///< Builds OpenCL C source.
  bool spirv = false;                           ///< Builds SPIR-V, itself or through translation.
  bool specialization_constants = false;        ///< Takes `BuildOptions::constants`.
  bool fp16 = false;                            ///< Kernels can compute in half precision.
  bool fp64 = false;                            ///< Kernels can compute in double precision.
  bool int64_atomics = false;                   ///< Kernels have atomics on 64-bit integers.
  bool global_offset = false;                   ///< Takes `LaunchConfig::offset`.
  bool shared_across_devices = false;       ///< Kernels can use shared memory of the context's other devices.
  bool queue_priority = false;              ///< The driver hears of `QueueOptions::priority`.
  bool partition = false;                   ///< `Device::partition` works.
  std::vector<std::string> extensions;      ///< The driver's extensions, by its own names.
  bool partition_by_counts = false;         ///< `Device::partition_by_counts` works.
  bool link = false;                        ///< `Program::link` takes several modules.
  bool program_variables = false;           ///< `Program::variable` works, at least for SPIR-V.
  bool system_memory = false;               ///< Kernels reach ordinary host memory; see `foreign_pointers`.
  bool sub_group_progress = false;          ///< The sub-groups of a work-group make progress independently.
  FloatSupport fp16_support{};              ///< For half precision.
  FloatSupport fp32_support{};              ///< For single precision.
  FloatSupport fp64_support{};              ///< For double precision.
  MemoryOrderSupport atomics{};             ///< For atomic operations.
  MemoryOrderSupport fences{};              ///< For fences.
  ConcurrencySupport host_concurrency{};    ///< For `MemoryKind::host`.
  ConcurrencySupport shared_concurrency{};  ///< For `MemoryKind::shared`.

  /// Capstan translates all SPIR-V to OpenCL C for the driver. Such kernels have halves even without `fp16`.
  bool translates_spirv = false;
  /// That OpenCL C has inline PTX, and runs as PTX does: a barrier does not wait for work-items that have
  /// ended.
  bool translates_to_ptx = false;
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
  Backend backend = Backend::opencl;  ///< The interface that it belongs to.
  std::string selector;               ///< Such as "opencl:1". Empty for a platform or a backend.
  std::string name;                   ///< Of the device, the platform or the backend.
  std::string reason;                 ///< Why Capstan cannot use it.
};

}  // namespace capstan
