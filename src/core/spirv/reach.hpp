#pragma once

#include "core/spirv/binary.hpp"
#include "core/spirv/decorations.hpp"
#include "core/spirv/functions.hpp"
#include "core/spirv/types.hpp"

#include <capstan/kernel.hpp>

#include <span>

namespace capstan::core::spirv {

/// For each function, `Reach::arguments` if it and all that it calls use only pointers that derive from its
/// parameters, or from private, local, constant or built-in variables of the module.
///
/// The proof lists what is allowed, so whatever it does not know gives `Reach::any`. It takes as given what
/// compilers do too: that operands have the right types, and that indexing stays inside its allocation.
[[nodiscard]] IdMap<Reach> prove_reach(const Binary& binary, std::span<const Function> functions,
                                       const IdMap<Type>& types, const IdMap<Decorations>& decorations);

}  // namespace capstan::core::spirv
