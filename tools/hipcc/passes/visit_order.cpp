#include "hipcc/passes/visit_order.hpp"

#include "hipcc/passes/divergence.hpp"
#include "hipcc/passes/stops.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace capstan::hipcc {
namespace {

/// Whether it lets a thread see what another warp has stored, with no barrier between.
bool is_poll(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
  if (callee.contains("__spirv_MemoryBarrier")) return true;
  return (instruction.isVolatile() || callee.contains("__spirv_Atomic")) && !instruction.use_empty();
}

bool has_poll(const Loop& loop, const SetVector<Function*>& polling_functions) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& instruction) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      return is_poll(instruction) ||
             (call != nullptr && polling_functions.contains(call->getCalledFunction()));
    });
  });
}

bool awaits_only_those_there(const CallInst& stop) {
  if (stop_kind(stop) == stops::Kind::convergence) return true;
  const auto* mask = dyn_cast<Instruction>(stop.getArgOperand(0));
  return mask != nullptr && stop_kind(*mask) == stops::Kind::convergence;
}

/// Whether any two values of the mask are equal or have no lane in common, as for tiles of one size.
bool is_partition(Value* mask, const DataLayout& layout) {
  using namespace PatternMatch;  // NOLINT(google-build-using-namespace)
  if (isa<Constant, Argument>(mask)) return true;
  const APInt* tile = nullptr;
  Value* first_lane = nullptr;
  return match(mask, m_Shl(m_LowBitMask(tile), m_Value(first_lane))) &&
         computeKnownBits(first_lane, layout).countMinTrailingZeros() >= Log2_32_Ceil(tile->popcount());
}

/// Whether lanes that are in different turns of a loop could bring overlapping masks to one visit of the
/// stop.
bool may_mix_masks(const CallInst& stop, const LoopInfo& loops,
                   const DenseSet<const Loop*>& with_common_turns) {
  if (stop_kind(stop) != stops::Kind::meeting || awaits_only_those_there(stop) ||
      is_partition(stop.getArgOperand(0), stop.getDataLayout()))
    return false;
  for (const Loop* loop = loops.getLoopFor(stop.getParent()); loop != nullptr; loop = loop->getParentLoop()) {
    if (!with_common_turns.contains(loop)) return true;
  }
  return false;
}

}  // namespace

VisitOrder::VisitOrder(Function& kernel, ArrayRef<CallInst*> ordered_stops) {
  const LoopInfo loops{DominatorTree{kernel}};
  const DenseSet<const BasicBlock*> divergent = find_divergent_blocks_before(kernel, ordered_stops);
  // A barrier that threads come to in different turns of a loop would put some of them ahead of the others.
  const bool stay_in_step = none_of(ordered_stops, [&](const CallInst* call) {
    return stop_kind(*call) == stops::Kind::barrier && divergent.contains(call->getParent());
  });
  DenseMap<const Loop*, Range> ranges;
  DenseSet<const Loop*> with_common_turns;
  for (const auto& [index, call] : enumerate(ordered_stops)) {
    const Loop* loop = loops.getLoopFor(call->getParent());
    const bool ends_turn =
        loop != nullptr && (index + 1 == ordered_stops.size() || !loop->contains(ordered_stops[index + 1]));
    if (stop_kind(*call) == stops::Kind::convergence) {
      if (!ends_turn) continue;
      with_common_turns.insert(loop);
    }
    stops_.push_back({call, stay_in_step && !divergent.contains(call->getParent())});
    for (; loop != nullptr; loop = loop->getParentLoop())
      ranges.try_emplace(loop, Range{stop_count(), 0, false}).first->second.last = stop_count();
  }
  if (ranges.empty()) return;

  // A cycle with several entries is no loop, so nothing would repeat it before the loop around it goes on.
  ReversePostOrderTraversal<const Function*> blocks{&kernel};
  can_repeat_ =
      !containsIrreducibleCFG<const BasicBlock*>(blocks, loops) && none_of(stops_, [&](const Stop& stop) {
        return !stop.is_uniform && may_mix_masks(*stop.call, loops, with_common_turns);
      });

  const SetVector<Function*> polling_functions = functions_reaching(*kernel.getParent(), is_poll);
  const SmallVector<Loop*, 4> outermost_first = loops.getLoopsInPreorder();
  for (const Loop* loop : reverse(outermost_first)) {
    if (!ranges.contains(loop)) continue;
    const Range range{ranges[loop].first, ranges[loop].last, has_poll(*loop, polling_functions)};
    // One repetition serves nested loops that have the same stops.
    if (!loops_.empty() && loops_.back().first == range.first && loops_.back().last == range.last)
      loops_.pop_back();
    loops_.push_back(range);
  }
}

bool VisitOrder::allows(unsigned from, unsigned goal) const {
  const auto may_pass_all = [&](unsigned begin, unsigned end) {
    return all_of(seq(begin, end), [&](unsigned passed) { return may_pass(passed, goal); });
  };
  for (const Range& loop : loops_) {
    const bool is_left = loop.contains(from) && !loop.contains(goal);
    if (is_left && !may_pass_all(loop.first, loop.last + 1)) return false;
  }
  if (goal > from) return may_pass_all(from + 1, goal);
  const Range* loop = innermost_loop_around(from, goal);
  return can_repeat_ && loop != nullptr && may_pass_all(from + 1, loop->last + 1) &&
         may_pass_all(loop->first, goal);
}

bool VisitOrder::may_pass(unsigned passed, unsigned goal) const {
  // No thread is at a uniform stop while another is at a second one, or is done with the first for good.
  const bool is_done_with_it = goal > passed && innermost_loop_around(passed, goal) == nullptr;
  if (stops_[passed - 1].is_uniform && (stops_[goal - 1].is_uniform || is_done_with_it)) return true;
  if (stop_kind(stop(passed)) == stops::Kind::barrier) return false;
  // A mask must not name a lane that goes to a barrier instead, and no warp can wait for one that is there.
  if (stop_kind(stop(goal)) == stops::Kind::barrier) return true;
  const auto may_wait_for_this_thread = [&](const Range& loop) {
    return loop.may_poll && loop.contains(passed) && !loop.contains(goal);
  };
  return awaits_only_those_there(stop(passed)) && none_of(loops_, may_wait_for_this_thread);
}

const VisitOrder::Range* VisitOrder::innermost_loop_around(unsigned one, unsigned other) const {
  const auto found =
      find_if(loops_, [&](const Range& loop) { return loop.contains(one) && loop.contains(other); });
  return found != loops_.end() ? &*found : nullptr;
}

}  // namespace capstan::hipcc
