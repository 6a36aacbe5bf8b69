#include "hipcc/spirv/passes.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace capstan::hipcc {
namespace {

using enum spv::Op;

std::vector<Id> successors(const Draft& draft, const Statement& terminator) {
  const std::vector<Word>& operands = terminator.operands;
  if (terminator.op == OpBranch) return operands;
  if (terminator.op == OpBranchConditional) return {operands[1], operands[2]};
  std::vector<Id> targets;
  if (terminator.op == OpSwitch) {
    const std::size_t stride = draft.layout(draft.definition(operands[0]).type).size == 8 ? 3 : 2;
    for (std::size_t index = 1; index < operands.size(); index += stride) targets.push_back(operands[index]);
  }
  return targets;
}

/// The blocks that can be reached, in reverse postorder.
std::vector<Block> ordered_blocks(const Draft& draft, std::vector<Block> blocks) {
  std::unordered_map<Id, Block*> unseen;
  for (Block& block : blocks) unseen[block.front().result] = &block;

  std::vector<std::pair<Block*, std::vector<Id>>> path;
  const auto enter = [&](Id label) {
    if (const auto node = unseen.extract(label)) {
      path.emplace_back(node.mapped(), successors(draft, node.mapped()->back()));
    }
  };
  std::vector<Block> ordered;
  enter(blocks.front().front().result);
  while (!path.empty()) {
    auto& [block, pending] = path.back();
    if (pending.empty()) {
      ordered.push_back(std::move(*block));
      path.pop_back();
    } else {
      const Id next = pending.back();
      pending.pop_back();
      enter(next);
    }
  }
  std::ranges::reverse(ordered);
  return ordered;
}

/// LLVM lists a predecessor once for each edge from it, and SPIR-V once.
void settle_phi(Statement& phi, const std::set<Id>& labels) {
  std::set<Id> listed;
  std::vector<Id> pairs;
  for (std::size_t index = 0; index < phi.operands.size(); index += 2) {
    const Id from = phi.operands[index + 1];
    if (labels.contains(from) && listed.insert(from).second)
      pairs.insert(pairs.end(), {phi.operands[index], from});
  }
  phi.operands = std::move(pairs);
}

}  // namespace

void settle_blocks(Draft& draft) {
  for (Routine& routine : draft.routines) {
    routine.blocks = ordered_blocks(draft, std::move(routine.blocks));
    std::set<Id> labels;
    for (Block& block : routine.blocks) {
      labels.insert(block.front().result);
      std::erase_if(block, [](const Statement& statement) {
        return statement.op == OpLoopMerge || statement.op == OpLifetimeStart ||
               statement.op == OpLifetimeStop;
      });
    }
    routine.for_each_statement([&](Statement& statement) {
      if (statement.op == OpPhi) settle_phi(statement, labels);
    });
  }
}

}  // namespace capstan::hipcc
