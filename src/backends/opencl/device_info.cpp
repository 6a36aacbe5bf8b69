#include "backends/opencl/device_info.hpp"

#include "backends/environment.hpp"
#include "backends/intel_gpu.hpp"
#include "backends/opencl/device_details.hpp"
#include "backends/opencl/dialect.hpp"
#include "backends/opencl/image.hpp"
#include "backends/opencl/pocl_environment.hpp"
#include "backends/opencl/ptx_registers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <thread>

namespace capstan::backend::opencl {
namespace {

constexpr std::size_t largest_builtin_type = sizeof(cl_long16);

template <class T>
T get(cl_device_id device, cl_device_info name) {
  return api.clGetDeviceInfo.get<T>(device, name);
}

std::string text(cl_device_id device, cl_device_info name) {
  return api.clGetDeviceInfo.get_text(device, name);
}

std::string text(cl_platform_id platform, cl_platform_info name) {
  return api.clGetPlatformInfo.get_text(platform, name);
}

bool has_usm(cl_device_id device, cl_device_info kind) {
  return (get<cl_bitfield>(device, kind) & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) != 0;
}

bool has_all_usm_kinds(cl_device_id device) {
  return has_usm(device, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) &&
         has_usm(device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) &&
         has_usm(device, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
}

/// The number that a version such as "7.1" starts with, or 0.
int major_version(const std::string& version) {
  int major = 0;
  std::istringstream{version} >> major;
  return major;
}

bool is_pocl_on_cpu(const DeviceProperties& properties) {
  return properties.type == DeviceType::cpu && properties.platform == "Portable Computing Language";
}

bool is_pocl_before_7(const DeviceProperties& properties) {
  return is_pocl_on_cpu(properties) && major_version(properties.driver_version) < 7;
}

MemoryModel memory_model(cl_device_id device, const DeviceProperties& properties,
                         const DeviceCapabilities& capabilities) {
  const Version version = opencl_version(device);
  if (version >= Version{2, 0}) {
    // PoCL 6.0 leaks in each allocation of USM. Its SVM is the same memory, and does not.
    if (has_extension(capabilities, "cl_intel_unified_shared_memory") && has_all_usm_kinds(device) &&
        !is_pocl_before_7(properties))
      return MemoryModel::usm;
    const auto svm = get<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
    if ((svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0) return MemoryModel::fine_grain_svm;
    if ((svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0) return MemoryModel::coarse_grain_svm;
  }
  throw Error{Errc::unsupported,
              fmt::format("this OpenCL {}.{} device has neither SVM nor USM, and Capstan needs one",
                          version.first, version.second)};
}

DeviceCapabilities read_capabilities(cl_device_id device, const DeviceProperties& properties) {
  DeviceCapabilities found;
  std::istringstream extensions{text(device, CL_DEVICE_EXTENSIONS)};
  found.extensions.assign(std::istream_iterator<std::string>{extensions}, {});
  found.memory_model = memory_model(device, properties, found);
  found.opencl_c = get<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
  const Version version = opencl_version(device);
  found.spirv =
      version >= Version{2, 1} && text(device, CL_DEVICE_IL_VERSION).find("SPIR-V") != std::string::npos;
  found.specialization_constants = found.spirv && version >= Version{2, 2};
  found.fp16 = has_extension(found, "cl_khr_fp16");
  found.fp64 = has_extension(found, "cl_khr_fp64");
  found.int64_atomics = has_extension(found, "cl_khr_int64_base_atomics") &&
                        has_extension(found, "cl_khr_int64_extended_atomics");
  found.shared_across_devices = found.memory_model != MemoryModel::usm ||
                                has_usm(device, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  found.global_offset = true;
  found.queue_priority = has_extension(found, "cl_khr_priority_hints");
  found.partition = can_partition(device, CL_DEVICE_PARTITION_EQUALLY);
  found.partition_by_counts = can_partition(device, CL_DEVICE_PARTITION_BY_COUNTS);
  found.link = found.spirv && get<cl_bool>(device, CL_DEVICE_LINKER_AVAILABLE) != CL_FALSE;
  return found;
}

DeviceProperties read_properties(cl_platform_id platform, cl_device_id device) {
  DeviceProperties found{
      .name = device_name(device),
      .vendor = text(device, CL_DEVICE_VENDOR),
      .vendor_id = get<cl_uint>(device, CL_DEVICE_VENDOR_ID),
      .platform = text(platform, CL_PLATFORM_NAME),
      .driver_version = text(device, CL_DRIVER_VERSION),
      .backend = Backend::opencl,
      .type = device_type(device),
      .compute_units = get<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .clock_mhz = get<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .global_memory_bytes = get<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = get<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = get<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_argument_bytes = get<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE),
      .max_work_group_size = get<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
  };
  auto extent =
      api.clGetDeviceInfo.get_list<std::size_t>(device, cl_device_info{CL_DEVICE_MAX_WORK_ITEM_SIZES});
  extent.resize(found.max_work_group_extent.size(), 1);
  std::ranges::copy(extent, found.max_work_group_extent.begin());
  return found;
}

}  // namespace

Version opencl_version(cl_device_id device) {
  std::istringstream words{text(device, CL_DEVICE_VERSION)};  // "OpenCL 3.0 and the vendor's words"
  std::string opencl;
  char dot = 0;
  Version version{};
  words >> opencl >> version.first >> dot >> version.second;
  return version;
}

bool has_extension(const DeviceCapabilities& capabilities, std::string_view extension) {
  return std::ranges::find(capabilities.extensions, extension) != capabilities.extensions.end();
}

std::string device_name(cl_device_id device) { return text(device, CL_DEVICE_NAME); }

DeviceType device_type(cl_device_id device) {
  const auto type = get<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

bool can_partition(cl_device_id device, cl_device_partition_property scheme) {
  if (get<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2) return false;
  const auto schemes = api.clGetDeviceInfo.get_list<cl_device_partition_property>(
      device, cl_device_info{CL_DEVICE_PARTITION_PROPERTIES});
  return std::ranges::find(schemes, scheme) != schemes.end();
}

bool is_nvidia(const DeviceInfo& info) { return info.properties.platform == "NVIDIA CUDA"; }

std::string spirv_build_flags(const DeviceInfo& info) {
  // Without it, Intel's compiler tells the driver of no variable's address. For OpenCL C it refuses the flag.
  const bool is_intel_driver = info.properties.platform.starts_with("Intel");
  return is_intel_driver && is_intel_gpu(info.properties) ? " -cl-take-global-address" : "";
}

DeviceInfo read_device_info(cl_platform_id platform, cl_device_id device) {
  DeviceInfo info;
  info.properties = read_properties(platform, device);
  info.capabilities = read_capabilities(device, info.properties);
  if (get<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) {
    throw Error{Errc::unsupported, "the driver reports the device as unavailable"};
  }
  read_details(platform, device, info);
  info.properties.images = read_image_limits(device);
  const bool is_cpu = info.properties.type == DeviceType::cpu;
  const bool is_intel_cpu = is_cpu && info.properties.platform.starts_with("Intel");
  const bool is_pocl_cpu = is_pocl_on_cpu(info.properties);
  const bool is_old_pocl = is_pocl_before_7(info.properties);
  info.quirks.early_copy_reads = is_nvidia(info);
  info.quirks.host_held_waits = is_pocl_cpu && info.properties.name.starts_with("basic");
  info.quirks.host_held_callbacks =
      info.properties.name.find("Data Center GPU Max") != std::string::npos || info.quirks.host_held_waits;
  info.quirks.leaky_fills =
      is_nvidia(info) || (is_old_pocl && major_version(info.properties.driver_version) >= 5);
  // This comes before `compiler_identity`, which must hold the variables that it sets.
  info.quirks.repeated_loads = is_pocl_cpu && !is_old_pocl && stop_pocl_repeating_loads();
  info.quirks.faulty_specialization = is_pocl_cpu && stop_pocl_specializing();
  // No buffer may lie over USM, and the calls that take a pointer to pixels need one that the host can
  // follow.
  if (info.capabilities.memory_model == MemoryModel::usm) info.pixel_memory = MemoryKind::host;
  info.quirks.row_copies_only = info.capabilities.memory_model == MemoryModel::usm && !is_cpu;
  info.quirks.shared_local_variables = is_pocl_cpu && info.capabilities.spirv;
  info.quirks.translated_spirv = is_old_pocl && info.capabilities.spirv;
  info.quirks.shared_pointer_lists = is_nvidia(info);
  info.quirks.unbuffered_1d_arrays = is_nvidia(info);
  info.quirks.slow_copy_waits = is_nvidia(info) || is_intel_cpu || is_pocl_cpu;
  info.quirks.slow_event_waits = is_intel_cpu;
  info.quirks.slow_fills = is_nvidia(info) || is_intel_cpu || is_pocl_cpu;
  if (is_intel_cpu) info.slow_fill_bytes = std::size_t{256} << 10U;
  // One thread of ours is no faster than the driver.
  info.quirks.slow_pageable_copies = is_nvidia(info) && std::thread::hardware_concurrency() >= 4;
  info.quirks.slow_markers = is_nvidia(info);
  info.quirks.stuck_pointer_arguments = is_nvidia(info);
  info.quirks.svm_arguments_only = is_nvidia(info);
  // Its kernels reach all memory, and 6.0 refuses a list for a kernel of any device but the context's first.
  info.needs_pointer_lists = !is_old_pocl;
  add_gpu_quirks(info);
  info.platform = platform;
  info.max_fill_pattern = largest_builtin_type;
  info.best_fill_pattern =
      is_cpu ? largest_builtin_type : sizeof(cl_int4);  // Drivers store a pattern at a time.
  info.copies_host_gaps = true;
  info.compiler_identity = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}{}", info.properties.platform, text(platform, CL_PLATFORM_VERSION),
      info.properties.vendor, info.properties.name, text(device, CL_DEVICE_VERSION),
      info.properties.driver_version, fmt::join(info.capabilities.extensions, " "), compiler_environment(),
      spirv_build_flags(info));
  info.has_kernel_clock = has_extension(info.capabilities, "cl_khr_kernel_clock");
  info.has_float_atomics = has_extension(info.capabilities, "cl_ext_float_atomics");
  if (info.capabilities.opencl_c) info.dialect = read_dialect(device, info);
  const unsigned capability = info.dialect ? info.dialect->compute_capability : 0;
  info.properties.compute_unit = ptx::multiprocessor_of(capability);
  info.properties.extended_local_memory_bytes = ptx::most_local_variable_bytes(capability);
  info.quirks.padded_local_arguments = info.properties.extended_local_memory_bytes != 0;
  // Earlier GPUs have only full fences, with which a joined chain gains much less.
  info.quirks.joined_launches = capability >= 70;
  return info;
}

}  // namespace capstan::backend::opencl
