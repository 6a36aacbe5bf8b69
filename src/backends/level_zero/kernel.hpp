#pragma once

#include "backends/level_zero/device.hpp"
#include "backends/level_zero/handles.hpp"
#include "backends/seam.hpp"

#include <array>
#include <cstdint>

namespace capstan::backend::level_zero {

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Device& device, OwnedKernel handle) noexcept : device_{device}, handle_{std::move(handle)} {}

  KernelProperties properties() override;
  void fit(Geometry& geometry) override;
  void set_argument(unsigned index, const Argument& argument) override;
  void set_reachable(std::span<void* const> bases) override;

  [[nodiscard]] ze_kernel_handle_t handle() const noexcept { return handle_.get(); }

  /// Tells the driver the group size and the offset if they have changed, and counts the groups.
  ze_group_count_t set_geometry(const Geometry& geometry);

 private:
  using Triple = std::array<std::uint32_t, 3>;

  [[nodiscard]] Range suggest_group(const Range& global) const;

  const Device& device_;
  OwnedKernel handle_;
  Triple group_size_{};  ///< Zeros while it is not known.
  std::optional<Triple> offset_ = Triple{};
  bool has_indirect_access_ = false;
};

}  // namespace capstan::backend::level_zero
