#include "backends/opencl/discovery.hpp"

#include "backends/opencl/device.hpp"
#include "backends/opencl/device_info.hpp"

namespace capstan::backend::opencl {
namespace {

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`, which both report an empty list as the error `none`.
template <class Id, class Function, class... Arguments>
std::vector<Id> list_ids(const Entry<Function>& entry, cl_int none, Arguments... arguments) {
  cl_uint count = 0;
  const cl_int code = entry.unchecked(arguments..., 0U, nullptr, &count);
  if (code != CL_SUCCESS && code != none) fail(entry.name, code);
  std::vector<Id> ids(code == CL_SUCCESS ? count : 0);
  if (!ids.empty()) entry(arguments..., count, ids.data(), nullptr);
  return ids;
}

void add_device(Discovery& found, cl_platform_id platform, cl_device_id id) {
  RefusedDevice refused{"an unnamed device", DeviceType::accelerator, {}};
  try {
    refused.name = device_name(id);
    refused.type = device_type(id);
    found.devices.emplace_back(std::make_unique<Device>(platform, id));
  } catch (const Error& error) {
    refused.reason = error.what();
    found.devices.emplace_back(std::move(refused));
  }
}

void add_platform(Discovery& found, cl_platform_id platform) {
  std::string name = "an unnamed platform";
  try {
    name = api.clGetPlatformInfo.get_text(platform, cl_platform_info{CL_PLATFORM_NAME});
    const auto ids = list_ids<cl_device_id>(api.clGetDeviceIDs, CL_DEVICE_NOT_FOUND, platform,
                                            cl_device_type{CL_DEVICE_TYPE_ALL});
    if (ids.empty()) throw Error{Errc::not_found, "the platform has no devices"};
    for (cl_device_id id : ids) add_device(found, platform, id);
  } catch (const Error& error) {
    found.problems.push_back({Backend::opencl, {}, name, error.what()});
  }
}

}  // namespace

Discovery discover() {
  Discovery found;
  try {
    load_api();
    const auto platforms = list_ids<cl_platform_id>(api.clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR);
    if (platforms.empty()) {
      throw Error{Errc::not_found,
                  "no driver is installed; install your GPU's, or pocl-opencl-icd for the CPU"};
    }
    for (cl_platform_id platform : platforms) add_platform(found, platform);
  } catch (const Error& error) {
    found.problems.push_back({Backend::opencl, {}, "OpenCL", error.what()});
  }
  return found;
}

ForeignDevice import_device(void* handle) {
  auto* const id = static_cast<cl_device_id>(handle);
  auto* const platform = api.clGetDeviceInfo.get<cl_platform_id>(id, cl_device_info{CL_DEVICE_PLATFORM});
  return {std::make_unique<Device>(platform, id, borrow<OwnedDevice>(id)),
          api.clGetDeviceInfo.get<cl_device_id>(id, cl_device_info{CL_DEVICE_PARENT_DEVICE})};
}

std::vector<void*> devices_of(void* context) {
  const auto ids = api.clGetContextInfo.get_list<cl_device_id>(static_cast<cl_context>(context),
                                                               cl_context_info{CL_CONTEXT_DEVICES});
  return {ids.begin(), ids.end()};
}

}  // namespace capstan::backend::opencl
