#pragma once

#include "platform.hpp"

#include <vector>

namespace capstan::ur {

/// There is one for each backend that has a platform, since libsycl imports a native handle through the
/// adapter of its backend. They and their platforms last as long as the process.
class Adapter : public ur_adapter_handle_t_ {
 public:
  explicit Adapter(Backend backend) noexcept : backend_{backend} {}

  /// Never empty.
  static const std::vector<Ref<Adapter>>& all();

  /// Those with a device that `CAPSTAN_DEVICE` selects and that takes SPIR-V. Found at the first call.
  static const std::vector<Ref<Platform>>& platforms();

  /// The one that lists a platform. A loader with several libraries takes only the first adapter of each, so
  /// that stands in for any that the client does not hold.
  static Adapter& of(const Platform& platform);

  [[nodiscard]] Backend backend() const noexcept { return backend_; }

 private:
  const Backend backend_;
};

inline ur_backend_t to_ur(Backend backend) noexcept {
  return backend == Backend::opencl ? UR_BACKEND_OPENCL : UR_BACKEND_LEVEL_ZERO;
}

}  // namespace capstan::ur
