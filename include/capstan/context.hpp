#pragma once

#include <capstan/detail/api.hpp>
#include <capstan/detail/handle.hpp>
#include <capstan/device.hpp>

#include <vector>

namespace capstan {

/// Devices of one platform that share host and shared memory. A device's default context spans the
/// platform's devices that have its memory model, and lasts as long as the process. Any other context
/// returns all its resources to the driver once it, and everything made from it, has been dropped.
class CAPSTAN_API Context : public detail::Handle<core::Context> {
 public:
  /// A new context over distinct devices of one platform and one memory model.
  explicit Context(const std::vector<Device>& devices);

  /// A new context over one device.
  explicit Context(const Device& device);

  /// The devices as members of this context, in the order given.
  [[nodiscard]] std::vector<Device> devices() const;

  /// Its devices' backend.
  [[nodiscard]] Backend backend() const;

  /// Whether it was made from a native handle.
  [[nodiscard]] bool is_imported() const;

 private:
  friend struct detail::Access;
  using Handle::Handle;
};

}  // namespace capstan
