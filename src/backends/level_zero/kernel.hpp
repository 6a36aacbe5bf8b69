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

  [[nodiscard]] void* native() const noexcept override { return handle_.get(); }
  void adopt() noexcept override { handle_.get_deleter().is_borrowed = false; }
  KernelProperties properties() override;
  void set_geometry(const Geometry& geometry) override;
  void set_argument(unsigned index, const Argument& argument) override;
  void set_reachable(std::span<void* const> bases) override;

  [[nodiscard]] ze_kernel_handle_t handle() const noexcept { return handle_.get(); }
  [[nodiscard]] const ze_group_count_t& groups() const noexcept { return groups_; }

 private:
  using Triple = std::array<std::uint32_t, 3>;

  [[nodiscard]] Triple suggest_group(const Range& global) const;

  const Device& device_;
  OwnedKernel handle_;
  ze_group_count_t groups_{};
  std::optional<Triple> group_size_;  ///< As the driver has it, if that is known. So is `offset_`.
  std::optional<Triple> offset_ = Triple{};
  bool has_indirect_access_ = false;
};

}  // namespace capstan::backend::level_zero
