#include "backends/level_zero/device.hpp"

#include "backends/level_zero/context.hpp"

namespace capstan::backend::level_zero {

Device::Device(Driver driver, ze_device_handle_t handle, std::shared_ptr<WrappingClock> clock)
    : driver_{std::move(driver)},
      handle_{handle},
      description_{describe(driver_, handle)},
      clock_{clock != nullptr ? std::move(clock)
                              : std::make_shared<WrappingClock>(description_.tick_nanoseconds,
                                                                description_.kernel_timestamp_bits)} {}

PeerSupport Device::peer_support(const backend::Device& owner) const {
  ze_device_handle_t theirs = static_cast<const Device&>(owner).handle_;
  if (api.zeDeviceCanAccessPeer.get(ze_bool_t{}, handle_, theirs) == 0) {
    return {.reason = "the driver reports no link in this direction"};
  }
  const auto link = api.zeDeviceGetP2PProperties.get(
      blank<ze_device_p2p_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES), handle_, theirs);
  const bool atomics = (link.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS) != 0;
  return {true, atomics, true, atomics ? "" : "the driver reports no atomics on this link"};
}

// Level Zero has only the hardware's own parts, and says so in `DeviceCapabilities::partition`.
std::vector<std::unique_ptr<backend::Device>> Device::partition(const Partition& /*how*/) {
  std::vector<std::unique_ptr<backend::Device>> parts;
  for (ze_device_handle_t part : api.zeDeviceGetSubDevices.get_list(ze_device_handle_t{}, handle_)) {
    parts.push_back(std::make_unique<Device>(driver_, part, clock_));
  }
  return parts;
}

std::unique_ptr<backend::Context> Device::create_context(std::span<backend::Device* const> devices,
                                                         void* imported) {
  std::vector<ze_device_handle_t> handles;
  for (backend::Device* device : devices) handles.push_back(static_cast<Device*>(device)->handle_);
  return std::make_unique<Context>(driver_.handle, std::move(handles), imported);
}

}  // namespace capstan::backend::level_zero
