#pragma once

#include "hipcc/spirv/draft.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace capstan::hipcc {

/// Where variables lie in the memory that a parameter points to, in elements.
using Offsets = std::map<Id, std::uint64_t>;

[[nodiscard]] std::vector<Statement> variables_in(const Draft& draft, spv::StorageClass storage);

/// The functions, and all from which calls lead to them.
[[nodiscard]] std::set<Id> with_callers(const Draft& draft, std::set<Id> functions);

/// Replaces variables with places in the memory of a new last parameter. Gives the functions that got it.
std::set<Id> rebase(Draft& draft, spv::StorageClass storage, Offsets offsets, Id element_type);

}  // namespace capstan::hipcc
