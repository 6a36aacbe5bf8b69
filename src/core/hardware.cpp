#include "core/hardware.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/pool/slab.hpp"
#include "core/process_exit.hpp"
#include "core/settings.hpp"

namespace capstan::core {

Hardware::Hardware(std::unique_ptr<backend::Device> driver, std::shared_ptr<Device> parent,
                   std::optional<DeviceAddress> address)
    : parent_{std::move(parent)},
      driver_{std::move(driver)},
      info_{driver_->info()},
      address_{std::move(address)},
      root_{parent_ != nullptr ? &parent_->hardware().root() : this} {
  constexpr std::uint64_t overhead = Slab::overhead;
  std::uint64_t& largest = info_.properties.max_allocation_bytes;
  largest = largest < overhead ? 0 : (largest - overhead) / default_alignment * default_alignment;

  for (const QuirkSetting& quirk : settings().quirks) info_.quirks.*quirk.flag = quirk.is_on;
}

bool Hardware::can_join(const Hardware& other) const noexcept {
  return info_.platform == other.info_.platform &&
         info_.capabilities.memory_model == other.info_.capabilities.memory_model;
}

// The parts own their parent, so it remembers them weakly. They share a context, and so live and die
// together.
std::vector<std::shared_ptr<Device>> Hardware::sub_devices() {
  const std::lock_guard lock{sub_devices_mutex_};
  if (!sub_devices_.empty()) {
    if (const std::shared_ptr<Device> first = sub_devices_.front().lock()) return first->context().devices();
  }
  std::vector<std::shared_ptr<Device>> parts = split(std::nullopt);
  sub_devices_.assign(parts.begin(), parts.end());
  return parts;
}

std::vector<std::shared_ptr<Device>> Hardware::partition(unsigned compute_units) const {
  if (!info_.capabilities.partition) {
    fail(Errc::unsupported, "{} cannot be partitioned; check capabilities().partition",
         info_.properties.name);
  }
  if (compute_units == 0 || compute_units > info_.properties.compute_units) {
    fail(Errc::invalid_argument, "cannot make parts of {} compute units; ask for 1 to {}", compute_units,
         info_.properties.compute_units);
  }
  return split(compute_units);
}

std::vector<std::shared_ptr<Device>> Hardware::split(std::optional<unsigned> compute_units) const {
  if (drivers_are_gone()) throw exit_error();
  std::vector<std::shared_ptr<Hardware>> parts;
  for (std::unique_ptr<backend::Device>& part : driver_->partition(compute_units)) {
    std::optional<DeviceAddress> address = compute_units ? std::nullopt : address_;
    if (address) address->path.push_back(static_cast<unsigned>(parts.size()));
    parts.push_back(std::make_shared<Hardware>(std::move(part), home(), std::move(address)));
  }
  if (parts.empty()) return {};
  return Context::make_default(parts)->devices();
}

std::string selector_for(const DeviceAddress& address) {
  return fmt::format("{}:{}", to_string(address.backend), fmt::join(address.path, "."));
}

}  // namespace capstan::core
