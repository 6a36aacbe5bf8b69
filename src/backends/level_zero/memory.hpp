#pragma once

#include "backends/level_zero/api.hpp"
#include "backends/seam.hpp"

namespace capstan::backend::level_zero {

/// A USM allocation.
class Memory final : public backend::Memory {
 public:
  Memory(ze_context_handle_t context, ze_device_handle_t device, std::size_t bytes, MemoryKind kind);

  /// Borrows an allocation.
  Memory(ze_context_handle_t context, void* base, std::size_t bytes) noexcept
      : context_{context}, bytes_{bytes}, base_{base}, is_borrowed_{true} {}

  ~Memory() override;

  [[nodiscard]] void* native() const noexcept override { return base_; }
  void adopt() noexcept override { is_borrowed_ = false; }
  void lend_to(backend::Device& peer) override;

 private:
  ze_context_handle_t context_;
  std::size_t bytes_;
  void* base_ = nullptr;
  bool is_borrowed_ = false;
};

}  // namespace capstan::backend::level_zero
