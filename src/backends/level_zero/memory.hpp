#pragma once

#include "backends/level_zero/api.hpp"
#include "backends/seam.hpp"

namespace capstan::backend::level_zero {

/// A USM allocation.
class Memory final : public backend::Memory {
 public:
  Memory(ze_context_handle_t context, ze_device_handle_t device, std::size_t bytes, MemoryKind kind);
  ~Memory() override;

  [[nodiscard]] void* base() const noexcept override { return base_; }
  void lend_to(backend::Device& peer) override;

 private:
  ze_context_handle_t context_;
  std::size_t bytes_;
  void* base_ = nullptr;
};

}  // namespace capstan::backend::level_zero
