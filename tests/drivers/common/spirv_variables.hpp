#pragma once

#include "drivers/common/arena.hpp"
#include "drivers/common/spirv_module.hpp"

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

// An executor would keep a program-scope variable in one device process, out of the reach of copies and of
// the other processes. So each gets device memory of its own, and its address takes its place in the code.
namespace capstan::sim {

/// Gives zeroed device memory that lasts as long as the program, or null.
using VariableAllocator = std::function<void*(std::size_t size, std::size_t alignment)>;

struct PlacedModules {
  std::vector<std::string> code;
  std::map<std::string, AddressRange> variables;  ///< Those that the host can name.
  std::size_t variable_bytes = 0;                 ///< Of all. If 0, the code is unchanged.
};

/// Allocates and initializes the variables of modules that are to be linked, except for constants that
/// nothing else can refer to. Throws std::runtime_error if it cannot.
PlacedModules place_variables(std::span<const SpirvModule> modules, const Arena& arena,
                              const VariableAllocator& allocate);

}  // namespace capstan::sim
