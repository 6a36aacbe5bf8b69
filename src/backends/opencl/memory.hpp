#pragma once

#include "backends/opencl/device.hpp"
#include "backends/seam.hpp"

namespace capstan::backend::opencl {

/// A USM or SVM allocation, as the device's memory model has it.
class Memory final : public backend::Memory {
 public:
  Memory(cl_context context, const Device& device, std::size_t bytes, MemoryKind kind);
  ~Memory() override;

  [[nodiscard]] void* base() const noexcept override { return base_; }

  /// OpenCL memory belongs to the whole context.
  void lend_to(backend::Device& /*peer*/) override {}

 private:
  cl_context context_;
  const UsmApi* usm_;
  void* base_;
};

}  // namespace capstan::backend::opencl
