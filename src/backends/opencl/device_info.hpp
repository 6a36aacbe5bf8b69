#pragma once

#include "backends/opencl/api.hpp"
#include "backends/seam.hpp"

#include <string>
#include <string_view>
#include <utility>

namespace capstan::backend::opencl {

/// A major and a minor version.
using Version = std::pair<int, int>;

Version opencl_version(cl_device_id device);
bool has_extension(const DeviceCapabilities& capabilities, std::string_view extension);
bool is_nvidia(const DeviceInfo& info);
std::string device_name(cl_device_id device);
DeviceType device_type(cl_device_id device);
bool can_partition(cl_device_id device, cl_device_partition_property scheme);

/// What every build of SPIR-V for the device gets after its flags.
std::string spirv_build_flags(const DeviceInfo& info);

/// Throws `Errc::unsupported`, with the reason, for a device that cannot serve.
DeviceInfo read_device_info(cl_platform_id platform, cl_device_id device);

}  // namespace capstan::backend::opencl
