#include "hipcc/spirv/passes.hpp"
#include "hipcc/spirv/rebase.hpp"

#include <algorithm>

namespace capstan::hipcc {
namespace {

using enum spv::Op;
using spv::StorageClass;

/// Gives each kernel its own copy, named as OpenCL C would name it. PoCL takes any other variable for one
/// that all groups share.
void lower_static_shared(Draft& draft, const Statement& variable) {
  const Id original = variable.result;
  const std::set<Id> users = rebase(draft, StorageClass::Workgroup, {{original, 0}}, draft.pointee(original));
  for (Routine& kernel : draft.routines) {
    const auto entry_point = std::ranges::find_if(draft.preamble, [&](const Statement& statement) {
      return statement.op == OpEntryPoint && statement.operands[1] == kernel.id();
    });
    if (!users.contains(kernel.id()) || entry_point == draft.preamble.end()) continue;
    const Id copy = kernel.parameters.back().result;
    kernel.parameters.pop_back();
    draft.retype(kernel);
    draft.globals.push_back({OpVariable, variable.type, copy, {variable.operands[0]}});
    draft.set_name(copy, entry_point->view().string(2) + ".shared" + std::to_string(original));
    if (const auto alignment = static_cast<Word>(draft.decorations(original).alignment); alignment != 0) {
      draft.preamble.push_back(
          {OpDecorate, 0, 0, {copy, static_cast<Word>(spv::Decoration::Alignment), alignment}});
    }
  }
}

void lower_dynamic_shared(Draft& draft) {
  // Every `extern __shared__` array starts at the same place. Drivers align it as they would its element.
  Offsets dynamic;
  std::size_t alignment = 16;
  for (const Statement& variable : variables_in(draft, StorageClass::Workgroup)) {
    if (!draft.decorations(variable.result).imported) continue;
    dynamic[variable.result] = 0;
    alignment = std::max(alignment, draft.decorations(variable.result).alignment);
  }
  if (alignment > 128) refuse("dynamic shared memory cannot be aligned to more than 128 bytes");
  const Id element =
      draft.declare(OpTypeVector, 0, {draft.integer_type(64), static_cast<Word>(alignment / 8)});
  if (alignment > 32) draft.require(spv::Capability::Vector16);
  rebase(draft, StorageClass::Workgroup, std::move(dynamic), element);
}

}  // namespace

void lower_shared_memory(Draft& draft) {
  for (const Statement& variable : variables_in(draft, StorageClass::Workgroup)) {
    if (!draft.decorations(variable.result).imported) lower_static_shared(draft, variable);
  }
  lower_dynamic_shared(draft);
}

}  // namespace capstan::hipcc
