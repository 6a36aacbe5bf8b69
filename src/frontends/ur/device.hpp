#pragma once

#include "device_clock.hpp"
#include "object.hpp"

#include <capstan/device.hpp>

#include <mutex>
#include <string>
#include <vector>

namespace capstan::ur {

class Platform;

/// A device apart from any context. A root device lasts as long as the process, and counts no references.
class Device : public ur_device_handle_t_ {
 public:
  Device(Platform& platform, const capstan::Device& handle)
      : platform_{platform}, handle_{handle}, clock_{handle} {}

  /// Only for `part`.
  Device(Device& parent, const capstan::Device& handle, std::vector<ur_device_partition_property_t> partition)
      : platform_{parent.platform_},
        parent_{parent},
        handle_{handle},
        partition_{std::move(partition)},
        clock_{handle} {}

  ~Device();

  /// The one object for a part of this device, since SYCL compares devices by their handles. `partition` made
  /// it, as far as that is known.
  [[nodiscard]] Ref<Device> part(const capstan::Device& handle,
                                 std::vector<ur_device_partition_property_t> partition);

  [[nodiscard]] Platform& platform() const noexcept { return platform_; }

  /// Null for a root device.
  [[nodiscard]] Device* parent() const noexcept { return parent_.get(); }
  [[nodiscard]] const capstan::Device& handle() const noexcept { return handle_; }
  [[nodiscard]] const std::vector<ur_device_partition_property_t>& partition() const noexcept {
    return partition_;
  }

  /// Parts have the clock of the whole.
  [[nodiscard]] DeviceClock& clock() noexcept { return parent() != nullptr ? parent_->clock() : clock_; }

  [[nodiscard]] ur_device_type_t type() const;

  /// The driver's, less those for what the adapter lacks, and with the names by which libsycl finds features.
  [[nodiscard]] std::vector<std::string> extensions() const;

  [[nodiscard]] std::vector<ur_device_partition_t> partition_schemes() const;

 private:
  Platform& platform_;
  Ref<Device> parent_;
  capstan::Device handle_;
  std::vector<ur_device_partition_property_t> partition_;
  DeviceClock clock_;

  std::mutex mutex_;
  std::vector<Device*> parts_;  ///< Each takes itself out when it is destroyed.
};

/// A device's or platform's version as libsycl parses it.
inline std::string version_text(const DeviceProperties& device) {
  return (device.backend == Backend::opencl ? "OpenCL " : "") + device.api_version;
}

/// The domains that stand for the hardware's own parts.
inline constexpr ur_device_affinity_domain_flags_t natural_domains =
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA | UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;

}  // namespace capstan::ur
