#pragma once

#include "drivers/common/protocol.hpp"
#include "drivers/common/spirv_module.hpp"

#include <map>
#include <set>
#include <span>
#include <string>

namespace capstan::sim {

/// What SPIR-V modules need and offer, taken together.
struct SpirvInterface {
  explicit SpirvInterface(std::span<const SpirvModule> modules);

  std::set<std::string> imports;  ///< Less the exports, and what a driver may provide.
  std::set<std::string> exports;
  std::map<std::string, KernelSignature> kernels;  ///< Less what only a build finds out.
};

/// A line for each name.
std::string describe_unresolved(const std::set<std::string>& names);

}  // namespace capstan::sim
