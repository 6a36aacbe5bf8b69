#pragma once

#include "backends/opencl/context.hpp"
#include "backends/opencl/device.hpp"
#include "backends/opencl/handles.hpp"
#include "backends/seam.hpp"

namespace capstan::backend::opencl {

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Context& context, const Device& device, OwnedKernel handle) noexcept
      : context_{context}, device_{device}, handle_{std::move(handle)} {}

  [[nodiscard]] void* native() const noexcept override { return handle_.get(); }
  void adopt() noexcept override { handle_.get_deleter().is_borrowed = false; }
  KernelProperties properties() override;
  void set_geometry(const Geometry& geometry) override { geometry_ = geometry; }
  void set_argument(unsigned index, const Argument& argument) override;
  void set_reachable(std::span<void* const> bases) override;

  [[nodiscard]] cl_kernel handle() const noexcept { return handle_.get(); }
  [[nodiscard]] const Geometry& geometry() const noexcept { return geometry_; }

 private:
  const Context& context_;
  const Device& device_;
  OwnedKernel handle_;
  Geometry geometry_;
};

}  // namespace capstan::backend::opencl
