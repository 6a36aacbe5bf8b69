#pragma once

#include "backends/opencl/device.hpp"
#include "backends/seam.hpp"

namespace capstan::backend::opencl {

/// A USM or SVM allocation, as the device's memory model has it.
class Memory final : public backend::Memory {
 public:
  Memory(cl_context context, const Device& device, std::size_t bytes, MemoryKind kind);

  /// Borrows an allocation.
  Memory(cl_context context, const Device& device, void* base) noexcept
      : context_{context}, usm_{device.usm()}, base_{base}, is_borrowed_{true} {}

  ~Memory() override;

  [[nodiscard]] void* native() const noexcept override { return base_; }
  void adopt() noexcept override { is_borrowed_ = false; }

  /// OpenCL memory belongs to the whole context.
  void lend_to(backend::Device& /*peer*/) override {}

 private:
  cl_context context_;
  const UsmApi* usm_;
  void* base_;
  bool is_borrowed_ = false;
};

}  // namespace capstan::backend::opencl
