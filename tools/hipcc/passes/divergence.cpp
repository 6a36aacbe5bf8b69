#include "hipcc/passes/divergence.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

#include <algorithm>

namespace capstan::hipcc {
namespace {

using Objects = SmallVector<const Value*>;

/// Null stands for all that is reached through a pointer which the kernel has loaded or computed.
Objects objects_behind(const Value* pointer) {
  Objects objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  std::ranges::replace_if(
      objects, [](const Value* object) { return !isa<Argument, GlobalVariable, AllocaInst>(object); },
      nullptr);
  return objects;
}

/// What the kernel may write outside shared memory. Other blocks write there too, with no barrier between,
/// as when one of them sets a flag that lets the rest give up.
DenseSet<const Value*> written_objects(Function& kernel) {
  DenseSet<const Value*> written;
  const auto add = [&](const Value* pointer) {
    if (!pointer->getType()->isPointerTy()) return;
    for (const Value* object : objects_behind(pointer)) {
      if (object == nullptr || object->getType()->getPointerAddressSpace() != shared_space)
        written.insert(object);
    }
  };
  for (const Instruction& instruction : instructions(kernel)) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) add(store->getPointerOperand());
    const auto* call = dyn_cast<CallInst>(&instruction);
    for (unsigned index = 0; call != nullptr && index < call->arg_size(); ++index) {
      if (!call->onlyReadsMemory(index)) add(call->getArgOperand(index));
    }
  }
  return written;
}

bool is_thread_index(const CallInst& call) {
  return call.getCalledOperand()->getName().contains("InvocationId");
}

/// Whether threads may get different results from equal operands.
bool is_source(const Instruction& instruction, const DenseSet<const Value*>& written) {
  if (isa<AllocaInst>(instruction)) return true;
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return load->isVolatile() || any_of(objects_behind(load->getPointerOperand()),
                                        [&](const Value* object) { return written.contains(object); });
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr) return false;
  const Function* callee = call->getCalledFunction();
  const StringRef name = callee->getName();
  if (name == cancellation_function) return false;
  const bool reads_special_register = name.starts_with(ptx_prefix) && name.contains("%%");  // As `%laneid`.
  return !callee->isDeclaration() || !call->doesNotAccessMemory() || is_thread_index(*call) ||
         reads_special_register;
}

struct Divergence {
  SetVector<const Instruction*> varying;
  DenseSet<const BasicBlock*> blocks;
};

/// Threads that branch to a block which is not `is_followed` no longer count.
Divergence spread_from(
    Function& kernel, function_ref<bool(const Instruction&)> is_origin,
    function_ref<bool(const BasicBlock*)> is_followed = [](const BasicBlock*) { return true; }) {
  SetVector<const Instruction*> varying;
  for (const Instruction& instruction : instructions(kernel)) {
    if (is_origin(instruction)) varying.insert(&instruction);
  }

  // After a varying branch, threads are apart until they reach its post-dominator. What they compute on the
  // way varies, since they may leave a loop in different rounds, and so do the phis where they meet.
  const PostDominatorTree post_dominators{kernel};
  DenseSet<const BasicBlock*> divergent;
  const auto diverge = [&](const BasicBlock* fork) {
    const BasicBlock* join = post_dominators.getNode(fork)->getIDom()->getBlock();
    SetVector<const BasicBlock*> region{succ_begin(fork), succ_end(fork)};
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t index = 0; index < region.size(); ++index) {
      const BasicBlock* block = region[index];
      if (block == join) {
        for (const PHINode& phi : block->phis()) varying.insert(&phi);
        continue;
      }
      region.insert(succ_begin(block), succ_end(block));
      if (!divergent.insert(block).second) continue;
      // The region of a branch in this block lies within this one.
      for (const Instruction& instruction : drop_end(*block)) varying.insert(&instruction);
    }
  };

  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t index = 0; index < varying.size(); ++index) {
    const Instruction* instruction = varying[index];
    const BasicBlock* block = instruction->getParent();
    if (instruction->isTerminator() && !divergent.contains(block) &&
        count_if(successors(block), is_followed) > 1)
      diverge(block);
    for (const User* user : instruction->users()) varying.insert(cast<Instruction>(user));
  }
  return {std::move(varying), std::move(divergent)};
}

}  // namespace

DenseSet<const BasicBlock*> find_divergent_blocks(Function& kernel) {
  const DenseSet<const Value*> written = written_objects(kernel);
  return spread_from(kernel, [&](const Instruction& instruction) { return is_source(instruction, written); })
      .blocks;
}

DenseSet<const BasicBlock*> find_divergent_blocks_before(Function& kernel, ArrayRef<CallInst*> calls) {
  SetVector<const BasicBlock*> before;
  for (const CallInst* call : calls) before.insert(call->getParent());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t index = 0; index < before.size(); ++index)
    before.insert_range(predecessors(before[index]));
  const DenseSet<const Value*> written = written_objects(kernel);
  return spread_from(
             kernel, [&](const Instruction& instruction) { return is_source(instruction, written); },
             [&](const BasicBlock* block) { return before.contains(block); })
      .blocks;
}

DenseSet<const BasicBlock*> find_plainly_varying_branches(Function& kernel) {
  Divergence found = spread_from(kernel, [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return isa<AllocaInst>(instruction) || (call != nullptr && is_thread_index(*call));
  });
  for (const Instruction* instruction : found.varying) {
    if (instruction->isTerminator()) found.blocks.insert(instruction->getParent());
  }
  return std::move(found.blocks);
}

}  // namespace capstan::hipcc
