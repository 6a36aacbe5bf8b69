#pragma once

#include "drivers/common/protocol.hpp"
#include "drivers/common/spirv_module.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace capstan::sim {

/// What a SPIR-V module needs and offers.
struct SpirvInterface {
  explicit SpirvInterface(const SpirvModule& module);

  /// Fills in the sizes of value parameters that PoCL does not know, those of structs.
  void measure_parameters(Executable& executable) const;

  std::set<std::string> imports;  ///< Less those that every driver provides.
  std::set<std::string> exports;
  /// By kernel, the size of each parameter if it is passed by value; 0 where it is not known.
  std::map<std::string, std::vector<std::size_t>> parameter_sizes;
};

}  // namespace capstan::sim
