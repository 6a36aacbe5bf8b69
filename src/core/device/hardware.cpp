#include "core/device/hardware.hpp"

#include "core/base/driver_scope.hpp"
#include "core/base/fail.hpp"
#include "core/base/settings.hpp"
#include "core/device/context.hpp"
#include "core/device/device.hpp"

#include <algorithm>
#include <numeric>

namespace capstan::core {
namespace {

/// What a device that builds OpenCL C can do through translation, whatever its driver lacks.
void add_translation(backend::DeviceInfo& info) {
  DeviceCapabilities& can = info.capabilities;
  info.dialect->max_local_bytes = info.properties.extended_local_memory_bytes;
  can.translates_spirv = !can.spirv || info.quirks.translated_spirv;
  can.spirv = can.specialization_constants = can.link = can.program_variables = true;
  if (!can.translates_spirv) return;
  info.properties.spirv_versions = "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4";
  info.properties.emulated_sub_group_size = info.dialect->emulated_sub_group_size();
  can.translates_to_ptx = info.dialect->ptx;
  if (info.dialect->ptx) can.atomics = can.fences = {MemoryOrder::sequential, MemoryScope::system};
}

}  // namespace

Hardware::Hardware(std::unique_ptr<backend::Device> driver, std::shared_ptr<Device> parent,
                   std::optional<DeviceAddress> address)
    : parent_{std::move(parent)},
      driver_{std::move(driver)},
      info_{driver_->info()},
      address_{std::move(address)},
      root_{parent_ != nullptr ? &parent_->hardware().root() : this} {
  std::uint64_t& largest = info_.properties.max_allocation_bytes;
  largest = largest < slab_overhead ? 0 : (largest - slab_overhead) / default_alignment * default_alignment;

  for (const QuirkSetting& quirk : settings().quirks) info_.quirks.*quirk.flag = quirk.is_on;
  if (info_.quirks.shared_in_host_memory) {
    info_.capabilities.shared_concurrency = info_.capabilities.host_concurrency;
    info_.quirks.whole_shared_moves = false;
  }
  // Such an allocation moves to its own device alone.
  if (info_.quirks.whole_shared_moves) info_.capabilities.shared_across_devices = false;
  if (info_.quirks.coherent_host_buffers) info_.capabilities.host_concurrency.concurrent_access = true;
  std::uint64_t& extended = info_.properties.extended_local_memory_bytes;
  extended =
      std::max(info_.quirks.padded_local_arguments ? extended : 0, info_.properties.local_memory_bytes);
  if (info_.dialect) add_translation(info_);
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
  std::vector<std::shared_ptr<Device>> parts = split({});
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
  return split({.units_each = compute_units});
}

std::vector<std::shared_ptr<Device>> Hardware::partition_by_counts(
    std::span<const unsigned> compute_units) const {
  if (!info_.capabilities.partition_by_counts) {
    fail(Errc::unsupported, "{} cannot be partitioned by counts; check capabilities().partition_by_counts",
         info_.properties.name);
  }
  if (compute_units.empty() || std::ranges::count(compute_units, 0U) != 0 ||
      std::accumulate(compute_units.begin(), compute_units.end(), std::uint64_t{0}) >
          info_.properties.compute_units) {
    fail(Errc::invalid_argument,
         "cannot make parts of {{{}}} compute units; give counts from 1 that add up to at most {}",
         fmt::join(compute_units, ", "), info_.properties.compute_units);
  }
  return split({.counts = compute_units});
}

std::vector<std::shared_ptr<Device>> Hardware::split(const backend::Partition& how) const {
  const DriverCall call;
  std::vector<std::shared_ptr<Hardware>> parts;
  for (std::unique_ptr<backend::Device>& part : driver_->partition(how)) {
    std::optional<DeviceAddress> address = how.is_natural() ? address_ : std::nullopt;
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
