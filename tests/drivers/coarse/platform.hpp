#pragma once

#include "drivers/coarse/answer.hpp"
#include "drivers/coarse/object.hpp"

#include <array>
#include <string>
#include <vector>

namespace capstan::sim::coarse {

// Limits of every device.
constexpr std::size_t max_allocation_bytes = std::size_t{512} << 20;
constexpr std::size_t largest_type_bytes = sizeof(cl_long16);
constexpr std::size_t max_group_size = 1024;
constexpr std::array<std::size_t, 3> max_group_extents{1024, 1024, 64};
constexpr std::size_t warp_size = 32;
constexpr std::size_t local_memory_bytes = std::size_t{48} << 10;

struct Device;
using Devices = std::vector<std::shared_ptr<Device>>;

struct Platform : Object {
  using Handle = cl_platform_id;
  static constexpr const char* kind = "platform";
  static constexpr cl_int invalid = CL_INVALID_PLATFORM;

  /// One of the words of CAPSTAN_SIM_PLATFORMS.
  std::string model;
  Devices devices;

  bool has_svm() const { return model != "nosvm"; }
  std::string version() const { return has_svm() ? "OpenCL 3.0 simulated" : "OpenCL 1.2 simulated"; }
  std::vector<cl_name_version> extensions() const;
  Devices devices_of_type(cl_device_type type) const;
};

struct Device : Object {
  using Handle = cl_device_id;
  static constexpr const char* kind = "device";
  static constexpr cl_int invalid = CL_INVALID_DEVICE;

  std::shared_ptr<Platform> platform;
  std::size_t index = 0;
};

/// The devices behind an array of handles, without repeats.
Devices lookup_devices(cl_uint count, const cl_device_id* handles);

/// The device behind a handle, which must be one of `devices`.
std::shared_ptr<Device> lookup_device_in(const Devices& devices, cl_device_id handle);

Answer list_devices(const Devices& devices);

/// The names, with spaces between.
Answer join_names(const std::vector<cl_name_version>& names);

}  // namespace capstan::sim::coarse
