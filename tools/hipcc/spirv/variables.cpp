#include "hipcc/spirv/constants.hpp"
#include "hipcc/spirv/passes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace capstan::hipcc {
namespace {

using enum spv::Op;
using spv::StorageClass;

/// Where variables lie in the memory that a parameter points to.
using Offsets = std::map<Id, std::uint64_t>;

std::set<Id> named(const Draft& draft, std::string_view name) {
  std::set<Id> found;
  for (const Routine& routine : draft.routines) {
    if (draft.name(routine.id()) == name) found.insert(routine.id());
  }
  return found;
}

/// The functions, and all from which calls lead to them.
std::set<Id> with_callers(const Draft& draft, std::set<Id> functions) {
  const auto is_known = [&](Id id) { return functions.contains(id); };
  for (std::size_t known = 0; std::exchange(known, functions.size()) != functions.size();) {
    for (const Routine& routine : draft.routines) {
      if (std::ranges::any_of(routine.callees(), is_known)) functions.insert(routine.id());
    }
  }
  return functions;
}

/// Replaces variables of one storage class with places in the memory of a new last parameter.
class Rebasing {
 public:
  Rebasing(Draft& draft, StorageClass storage, Offsets offsets, Id element_type)
      : draft_{draft}, storage_{storage}, offsets_{std::move(offsets)}, element_type_{element_type} {
    // A constant follows its operands.
    for (Statement& global : draft.globals) {
      bool is_moved = offsets_.contains(global.result);
      global.for_each_id([&](Id id) { is_moved = is_moved || moved_.contains(id); });
      if (is_moved) moved_.emplace(global.result, global);
    }
    std::erase_if(draft.globals, [&](const Statement& global) { return moved_.contains(global.result); });
  }

  /// Gives the functions that got the parameter.
  std::set<Id> run() {
    users_ = with_callers(draft_, direct_users());
    for (Routine& routine : draft_.routines) {
      if (users_.contains(routine.id())) rewrite(routine);
    }
    return users_;
  }

 private:
  std::set<Id> direct_users() {
    std::set<Id> found;
    for (Routine& routine : draft_.routines) {
      routine.for_each_statement([&](Statement& statement) {
        statement.for_each_id([&](Id id) {
          if (moved_.contains(id)) found.insert(routine.id());
        });
      });
    }
    return found;
  }

  void rewrite(Routine& routine) {
    base_ = draft_.new_id();
    prologue_.clear();
    computed_.clear();
    routine.parameters.push_back({OpFunctionParameter, draft_.pointer_type(storage_, element_type_), base_});
    draft_.retype(routine);
    routine.for_each_statement([&](Statement& statement) {
      statement.for_each_id([&](Id& id) { id = compute(id); });
      if (statement.op == OpFunctionCall && users_.contains(statement.operands[0])) {
        statement.operands.push_back(base_);
      }
    });
    routine.prepend(prologue_);
  }

  /// The value that stands for `id` in the function at hand.
  Id compute(Id id) {
    if (!moved_.contains(id)) return id;
    if (computed_.contains(id)) return computed_[id];
    Statement statement = moved_.at(id);
    if (statement.op == OpVariable) {
      const Id type = draft_.pointer_type(storage_, element_type_);
      const Id place =
          emit({OpInBoundsPtrAccessChain, type, 0, {base_, draft_.integer(64, offsets_.at(id))}});
      return computed_[id] = statement.type == type ? place : emit({OpBitcast, statement.type, 0, {place}});
    }
    statement.for_each_id([&](Id& operand) { operand = compute(operand); });
    if (statement.op == OpConstantComposite || statement.op == OpSpecConstantComposite) {
      statement.op = OpCompositeConstruct;
    }
    return computed_[id] = emit(std::move(statement));
  }

  Id emit(Statement statement) {
    statement.result = draft_.new_id();
    return prologue_.emplace_back(std::move(statement)).result;
  }

  Draft& draft_;
  StorageClass storage_;
  Offsets offsets_;
  Id element_type_;
  std::map<Id, Statement> moved_;  ///< The variables, and the constants that are made of their addresses.
  std::set<Id> users_;

  Id base_ = 0;
  std::vector<Statement> prologue_;
  std::map<Id, Id> computed_;
};

std::vector<Statement> variables_in(const Draft& draft, StorageClass storage) {
  std::vector<Statement> found;
  std::ranges::copy_if(draft.globals, std::back_inserter(found), [&](const Statement& global) {
    return global.op == OpVariable && StorageClass{global.operands[0]} == storage;
  });
  return found;
}

Offsets lay_out(const Draft& draft, std::span<const Statement> variables, hip::Variables& block) {
  Offsets offsets;
  for (const Statement& variable : variables) {
    const Id id = variable.result;
    if (draft.decorations(id).imported) {
      refuse("device code uses the variable " + readable(draft.name(id)) +
             ", which this file does not define; "
             "sharing it needs relocatable device code, which is not supported, so pass its address");
    }
    const core::spirv::Type& type = draft.layout(draft.pointee(id));
    if (!type.size) refuse("the variable " + readable(draft.name(id)) + " is empty or larger than 2 GiB");
    const std::uint64_t alignment = std::max(type.alignment, draft.decorations(id).alignment);
    // None starts the block, or hipFree would take its address.
    offsets[id] = (std::max<std::uint64_t>(block.size, 1) + alignment - 1) / alignment * alignment;
    block.size = offsets[id] + *type.size;
    block.alignment = std::max(block.alignment, alignment);
    block.symbols.push_back({draft.name(id), offsets[id], *type.size, {}});
  }
  return offsets;
}

}  // namespace

hip::Variables lower_variables(Draft& draft) {
  hip::Variables block;
  const std::vector<Statement> variables = variables_in(draft, StorageClass::CrossWorkgroup);
  Offsets offsets = lay_out(draft, variables, block);
  for (std::size_t index = 0; index < variables.size(); ++index) {
    InitialValue value = initial_value(draft, variables[index]);
    block.symbols[index].initial = std::move(value.bytes);
    for (const auto& [offset, target] : value.pointers) {
      block.pointers.push_back({block.symbols[index].offset + offset,
                                offsets.at(target.variable) + static_cast<std::uint64_t>(target.offset)});
    }
  }
  const std::set<Id> asserting = with_callers(draft, named(draft, "__capstan_note_assertion"));
  const std::set<Id> users =
      Rebasing{draft, StorageClass::CrossWorkgroup, std::move(offsets), draft.integer_type(8)}.run();
  for (const Statement& statement : draft.preamble) {
    if (statement.op == OpEntryPoint && users.contains(statement.operands[1])) {
      block.users.push_back({statement.view().string(2), asserting.contains(statement.operands[1])});
    }
  }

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
  Rebasing{draft, StorageClass::Workgroup, std::move(dynamic), element}.run();
  return block;
}

}  // namespace capstan::hipcc
