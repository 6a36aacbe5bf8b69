#pragma once

#include "backends/opencl/device_info.hpp"

namespace capstan::backend::opencl {

/// Adds what Capstan passes on to its users and does not act on. A query that the driver refuses leaves its
/// answer at the default, so that it never makes a device unusable.
void read_details(cl_platform_id platform, cl_device_id device, DeviceInfo& info);

}  // namespace capstan::backend::opencl
