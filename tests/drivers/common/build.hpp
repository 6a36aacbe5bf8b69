#pragma once

#include "drivers/common/binary.hpp"
#include "drivers/common/simulator.hpp"
#include "drivers/common/spirv_variables.hpp"

namespace capstan::sim {

/// The result of making a program ready to run.
struct Built {
  BuildReply::Outcome outcome = BuildReply::Outcome::failed;
  std::string log;
  Binary binary;
  std::shared_ptr<const Executable> executable;  ///< Null unless it was built.
  std::map<std::string, AddressRange> variables;
  std::size_t variable_bytes = 0;
};

/// The modules in `Binary::spirv`.
std::vector<SpirvModule> modules_of(const Binary& binary);

/// Takes the executable of `binary`, or links and builds its SPIR-V without the driver's mutex.
Built build(Simulator& simulator, Binary binary, const VariableAllocator& allocate);

}  // namespace capstan::sim
