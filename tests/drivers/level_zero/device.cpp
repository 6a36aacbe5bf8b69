#include "drivers/level_zero/device.hpp"

#include "drivers/common/settings.hpp"

namespace capstan::sim::level_zero {
namespace {

std::shared_ptr<Device> make_device(std::size_t card) {
  auto device = std::make_shared<Device>();
  device->card = card;
  Object::adopt(device);
  return device;
}

}  // namespace

bool Device::reaches(const Device& owner) const {
  // In each group of three cards, the first reaches both others and the second reaches the first.
  if (card / 3 != owner.card / 3) return false;
  return card == owner.card || card % 3 == 0 || (card % 3 == 1 && owner.card % 3 == 0);
}

Devices make_devices(std::size_t cards, bool old) {
  const std::string hierarchy =
      old ? "COMPOSITE"
          : read_list_setting("ZE_FLAT_DEVICE_HIERARCHY", {"COMPOSITE", "FLAT", "COMBINED"}).back();
  const auto first = make_device(0);
  for (const std::uint32_t index : {0U, 1U}) {
    const auto& tile = first->sub_devices.emplace_back(make_device(0));
    tile->tile = index;
    if (hierarchy != "FLAT") tile->parent = first.get();
  }
  Devices devices = hierarchy == "COMPOSITE" ? Devices{first} : first->sub_devices;
  for (std::size_t card = 1; card < cards; ++card) devices.push_back(make_device(card));
  return devices;
}

Devices lookup_devices(std::uint32_t count, const ze_device_handle_t* handles) {
  require(handles != nullptr || count == 0, ZE_RESULT_ERROR_INVALID_SIZE);
  Devices devices;
  for (const auto& handle : std::span(handles, count)) devices.push_back(lookup<Device>(handle));
  return devices;
}

bool covers(const Devices& devices, const Device& device) {
  return devices.empty() ||
         std::ranges::any_of(devices, [&](const auto& one) { return one->covers(device); });
}

}  // namespace capstan::sim::level_zero
