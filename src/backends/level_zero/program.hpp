#pragma once

#include "backends/level_zero/device.hpp"
#include "backends/level_zero/handles.hpp"
#include "backends/seam.hpp"

#include <string>

namespace capstan::backend::level_zero {

/// A module, built from SPIR-V or loaded from a native binary.
class Program final : public backend::Program {
 public:
  Program(ze_context_handle_t context, const Device& device, const Code& code);

  /// Links SPIR-V modules into one. Level Zero has no flags for that step, so each module gets `flags` too.
  Program(ze_context_handle_t context, const Device& device, std::span<const Code> modules,
          const std::string& flags);

  /// A module that has been made. Throws `Errc::build_failed` unless it is linked, or links by itself.
  Program(const Device& device, OwnedModule handle) : device_{device}, handle_{std::move(handle)} {
    require_linked();
  }

  [[nodiscard]] void* native() const noexcept override { return handle_.get(); }
  void adopt() noexcept override { handle_.get_deleter().is_borrowed = false; }
  std::string log() override { return log_; }
  std::vector<std::byte> binary() override;
  std::vector<Signature> signatures() override;
  std::unique_ptr<backend::Kernel> create_kernel(const std::string& name) override;
  std::span<std::byte> variable(const std::string& name) override;

 private:
  void make(ze_context_handle_t context, const ze_module_desc_t& description);
  void require_linked() const;

  const Device& device_;
  OwnedModule handle_;
  std::string log_;
};

}  // namespace capstan::backend::level_zero
