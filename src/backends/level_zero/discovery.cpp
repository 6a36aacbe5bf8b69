#include "backends/level_zero/discovery.hpp"

#include "backends/level_zero/device.hpp"

namespace capstan::backend::level_zero {
namespace {

std::vector<ze_driver_handle_t> list_drivers() {
  load_api();
  // Every loader and driver has zeInit, and a loader with zeInitDrivers drops the drivers that lack that.
  const ze_result_t code = api.zeInit.unchecked(ze_init_flags_t{0});
  const bool has_none = code == ZE_RESULT_ERROR_UNINITIALIZED;
  if (code != ZE_RESULT_SUCCESS && !has_none) fail(api.zeInit.name, code);
  std::vector<ze_driver_handle_t> drivers;
  if (!has_none) drivers = api.zeDriverGet.get_list(ze_driver_handle_t{});
  if (drivers.empty()) {
    throw Error{Errc::not_found, "no driver has a device; for an Intel GPU, install Intel's compute runtime"};
  }
  return drivers;
}

void add_device(Discovery& found, const Driver& driver, ze_device_handle_t handle) {
  RefusedDevice refused{"an unnamed device", DeviceType::accelerator, {}};
  try {
    const ze_device_properties_t properties = read_core_properties(driver, handle);
    refused.name = device_name(properties);
    refused.type = device_type(properties);
    found.devices.emplace_back(std::make_unique<Device>(driver, handle));
  } catch (const Error& error) {
    refused.reason = error.what();
    found.devices.emplace_back(std::move(refused));
  }
}

void add_driver(Discovery& found, ze_driver_handle_t handle) {
  try {
    const Driver driver = read_driver(handle);
    const auto devices = api.zeDeviceGet.get_list(ze_device_handle_t{}, handle);
    if (devices.empty()) throw Error{Errc::not_found, "the driver has no devices"};
    for (ze_device_handle_t device : devices) add_device(found, driver, device);
  } catch (const Error& error) {
    found.problems.push_back({Backend::level_zero, {}, "a Level Zero driver", error.what()});
  }
}

}  // namespace

Discovery discover() {
  Discovery found;
  try {
    for (ze_driver_handle_t driver : list_drivers()) add_driver(found, driver);
  } catch (const Error& error) {
    found.problems.push_back({Backend::level_zero, {}, "Level Zero", error.what()});
  }
  return found;
}

}  // namespace capstan::backend::level_zero
