#pragma once

#include "device.hpp"

#include <vector>

namespace capstan::ur {

/// Devices of one driver that can share a context.
class Platform : public ur_platform_handle_t_ {
 public:
  explicit Platform(const std::vector<capstan::Device>& devices);

  [[nodiscard]] const std::vector<Ref<Device>>& devices() const noexcept { return devices_; }

  /// One that stands for all where they are alike.
  [[nodiscard]] const capstan::Device& first() const noexcept { return devices_.front()->handle(); }
  [[nodiscard]] Backend backend() const { return first().backend(); }

 private:
  std::vector<Ref<Device>> devices_;
};

}  // namespace capstan::ur
