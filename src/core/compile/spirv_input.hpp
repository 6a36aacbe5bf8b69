#pragma once

#include "backends/seam.hpp"
#include "core/compile/entry_point.hpp"
#include "spirv/module.hpp"
#include "spirv/translate.hpp"

#include <span>
#include <string>
#include <vector>

namespace capstan::core {

class Hardware;

/// The SPIR-V modules of one program, checked against their device. It borrows both.
class SpirvInput {
 public:
  /// Refuses malformed modules, and constants that do not fit them.
  SpirvInput(const Hardware& hardware, std::span<const SpirvModule> modules, std::string link_flags,
             spirv::Kernels kernels);

  [[nodiscard]] std::span<const SpirvModule> modules() const noexcept { return modules_; }
  [[nodiscard]] const std::string& link_flags() const noexcept { return link_flags_; }

  /// Sorted by name.
  [[nodiscard]] const std::vector<EntryPoint>& entry_points() const noexcept { return entry_points_; }

  /// Whether the driver is to build the modules as they are. If not, they have to be translated.
  [[nodiscard]] bool suits_driver() const;

  /// Whether they have variables that the host may ask for.
  [[nodiscard]] bool exports_variables() const noexcept { return exports_variables_; }

  /// Whether `spirv::take_integers` can be used on them all.
  [[nodiscard]] bool can_take_integers() const noexcept { return can_take_integers_; }

  /// Throws `Errc::unsupported` if the device builds no OpenCL C.
  [[nodiscard]] spirv::Translation translate(bool pointers_as_integers = false,
                                             const spirv::LocalArena& arena = {}) const;

 private:
  const backend::DeviceInfo& info_;
  std::span<const SpirvModule> modules_;
  std::string link_flags_;
  std::vector<EntryPoint> entry_points_;
  bool driver_runs_them_ = true;
  bool can_take_integers_ = true;
  bool exports_variables_ = false;
  bool driver_hides_variables_ = false;
};

/// Refuses what no device can build: nothing, too much, and flags that hold a NUL.
void check_code(std::span<const std::byte> bytes, const std::string& flags);

}  // namespace capstan::core
