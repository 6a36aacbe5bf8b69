#include "hipcc/spirv/rebase.hpp"

#include <algorithm>
#include <utility>

namespace capstan::hipcc {
namespace {

using enum spv::Op;
using spv::StorageClass;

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

}  // namespace

std::set<Id> with_callers(const Draft& draft, std::set<Id> functions) {
  const auto is_known = [&](Id id) { return functions.contains(id); };
  for (std::size_t known = 0; std::exchange(known, functions.size()) != functions.size();) {
    for (const Routine& routine : draft.routines) {
      if (std::ranges::any_of(routine.callees(), is_known)) functions.insert(routine.id());
    }
  }
  return functions;
}

std::vector<Statement> variables_in(const Draft& draft, StorageClass storage) {
  std::vector<Statement> found;
  std::ranges::copy_if(draft.globals, std::back_inserter(found), [&](const Statement& global) {
    return global.op == OpVariable && StorageClass{global.operands[0]} == storage;
  });
  return found;
}

std::set<Id> rebase(Draft& draft, StorageClass storage, Offsets offsets, Id element_type) {
  return Rebasing{draft, storage, std::move(offsets), element_type}.run();
}

}  // namespace capstan::hipcc
