// CUDA's barrier waits only for the threads that have not ended, and OpenCL's must be reached by all. A
// resumable kernel has one real barrier, in a loop. In each round, a thread runs from where it stopped to its
// next barrier or to its end, and the loop goes on while any thread has more to do:
//
//   do {
//     if (state != ended) state = run_from(state);
//   } while (any_thread(state != ended));
//
// With warp functions, a thread also stops at each of those, and not all threads run in every round. The
// library's scheduler then ends each round, and says which do.
//
// Most kernels need no rounds. lockstep.cpp has their form.

#include "hipcc/passes/carried_values.hpp"
#include "hipcc/passes/divergence.hpp"
#include "hipcc/passes/lockstep.hpp"
#include "hipcc/passes/loop_state.hpp"
#include "hipcc/passes/passes.hpp"
#include "hipcc/passes/short_loops.hpp"
#include "hipcc/passes/stops.hpp"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace capstan::hipcc {
namespace {

/// A loop that can go round without its barrier would get a second entry, where a thread resumes, and PoCL's
/// compiler crashes on those. Such a loop goes round through the dispatch instead. This gives the blocks at
/// which it then goes on.
std::vector<BasicBlock*> split_back_edges(Function& kernel, ArrayRef<CallInst*> barriers) {
  const DominatorTree dominators{kernel};
  const LoopInfo loops{dominators};
  std::vector<std::pair<BasicBlock*, BasicBlock*>> edges;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const auto is_inside = [&](const CallInst* barrier) { return loop->contains(barrier); };
    if (none_of(barriers, is_inside)) continue;
    SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    for (BasicBlock* latch : latches) {
      const auto is_passed = [&](const CallInst* barrier) {
        return is_inside(barrier) && dominators.dominates(barrier->getParent(), latch);
      };
      if (none_of(barriers, is_passed)) edges.emplace_back(latch, loop->getHeader());
    }
  }
  std::vector<BasicBlock*> continuations;
  for (const auto& [latch, header] : edges) {
    BasicBlock* edge = SplitBlockPredecessors(header, latch, "");
    continuations.push_back(edge->splitBasicBlock(edge->getTerminator()));
  }
  return continuations;
}

/// Puts a kernel's body into the loop of rounds.
class Rounds {
 public:
  explicit Rounds(Function& kernel)
      : kernel_{kernel},
        start_{split_off_invariants(kernel)},
        builder_{*kernel.getEntryBlock().getTerminator()},
        state_{builder_, stops::started},
        round_{builder_, 0} {}

  void end_with_barrier(ArrayRef<CallInst*> barriers) {
    build_dispatch(barriers);
    const BusyFlag busy{builder_, round_};
    builder_.SetInsertPoint(begin_);
    builder_.CreateBr(dispatch_);

    builder_.SetInsertPoint(stopped_);
    busy.raise();
    builder_.CreateBr(wait_);

    builder_.SetInsertPoint(wait_);
    repeat_if(busy.wait());
  }

  void end_with_scheduler(ArrayRef<CallInst*> calls) {
    const LoopVariable mask{builder_, 0};
    const LoopVariable word{builder_, 0};
    const LoopVariable partners{builder_, ~0U};
    for (CallInst* call : calls) {
      builder_.SetInsertPoint(call);
      if (stop_kind(*call) == stops::Kind::meeting) {
        mask.set(call->getArgOperand(0));
        word.set(call->getArgOperand(2));
      }
      builder_.SetInsertPoint(call->getNextNode());
      if (!call->use_empty()) call->replaceAllUsesWith(partners.get());
    }
    build_dispatch(calls);
    builder_.SetInsertPoint(begin_);
    builder_.CreateCondBr(builder_.CreateIsNotNull(partners.get()), dispatch_, wait_);

    builder_.SetInsertPoint(stopped_);
    builder_.CreateBr(wait_);

    builder_.SetInsertPoint(wait_);
    CallInst* next = builder_.call(scheduler_function, builder_.getInt64Ty(),
                                   {state_.get(), mask.get(), word.get(), round_.get()});
    partners.set(builder_.CreateTrunc(next, builder_.getInt32Ty()));
    repeat_if(builder_.CreateICmpNE(next, builder_.getInt64(stops::no_more_rounds)));
    InlineFunctionInfo info;
    InlineFunction(*next, info, false, nullptr, /*InsertLifetime=*/false);
  }

 private:
  /// Replaces the stops, and leaves `begin_`, `stopped_` and `wait_` without their ends.
  void build_dispatch(ArrayRef<CallInst*> calls) {
    const std::vector<ReturnInst*> returns = all<ReturnInst>(kernel_);
    std::vector<BasicBlock*> continuations;
    for (CallInst* call : calls)
      continuations.push_back(call->getParent()->splitBasicBlock(call->getNextNode()));
    append_range(continuations, split_back_edges(kernel_, calls));
    carry_in_variables(kernel_, continuations);

    for (BasicBlock** block : {&begin_, &dispatch_, &stopped_, &wait_})
      *block = BasicBlock::Create(kernel_.getContext(), "", &kernel_);
    kernel_.getEntryBlock().getTerminator()->setSuccessor(0, begin_);
    builder_.SetInsertPoint(begin_);
    round_.increment();

    builder_.SetInsertPoint(dispatch_);
    SwitchInst* resume = builder_.CreateSwitch(state_.get(), wait_);
    resume->addCase(builder_.getInt32(stops::started), start_);
    for (ReturnInst* end : returns) stop(*end, stops::ended, wait_);
    for (unsigned index = 0; index < continuations.size(); ++index) {
      const std::optional<stops::Kind> kind = index < calls.size() ? stop_kind(*calls[index]) : std::nullopt;
      const std::uint32_t state = stops::state_of(index + 1, kind.value_or(stops::Kind::barrier));
      stop(*continuations[index]->getSinglePredecessor()->getTerminator(), state,
           kind ? stopped_ : dispatch_);
      resume->addCase(builder_.getInt32(state), continuations[index]);
    }
    for (CallInst* call : calls) call->eraseFromParent();
  }

  void stop(Instruction& terminator, std::uint32_t state, BasicBlock* next) {
    builder_.SetInsertPoint(&terminator);
    state_.set(builder_.getInt32(state));
    replace(terminator, builder_.CreateBr(next));
  }

  void repeat_if(Value* condition) {
    BasicBlock* leave = BasicBlock::Create(kernel_.getContext(), "", &kernel_);
    builder_.CreateCondBr(condition, begin_, leave);
    builder_.SetInsertPoint(leave);
    builder_.CreateRetVoid();
  }

  Function& kernel_;
  BasicBlock* start_;
  Builder builder_;
  LoopVariable state_;
  LoopVariable round_;
  BasicBlock* begin_ = nullptr;     ///< Of a round.
  BasicBlock* dispatch_ = nullptr;  ///< Goes to where the thread stopped.
  BasicBlock* stopped_ = nullptr;   ///< For a thread that has more to do.
  BasicBlock* wait_ = nullptr;      ///< All threads come here.
};

/// Whether the branches that lead to barriers are more than PoCL compiles right and in good time, even if all
/// threads take them together. It copies the rest of the kernel for each, and mishandles a loop with two
/// exits.
bool is_tangled(Function& kernel, ArrayRef<CallInst*> barriers) {
  constexpr std::size_t max_branches = 2;
  SmallPtrSet<BasicBlock*, 8> blocks;
  for (CallInst* barrier : barriers) blocks.insert(barrier->getParent());
  PostDominatorTree post_dominators{kernel};
  ReverseIDFCalculator dependence{post_dominators};
  dependence.setDefiningBlocks(blocks);
  SmallVector<BasicBlock*> forks;
  dependence.calculate(forks);

  const LoopInfo loops{DominatorTree{kernel}};
  std::size_t branches = 0;
  for (const BasicBlock* fork : forks) {
    const Loop* loop = loops.getLoopFor(fork);
    if (loop == nullptr || !loop->isLoopExiting(fork)) {
      ++branches;
    } else if (loop->getExitingBlock() == nullptr) {
      return true;
    }
  }
  return branches > max_branches;
}

bool is_divergent(Function& kernel, ArrayRef<CallInst*> barriers) {
  const DenseSet<const BasicBlock*> divergent = find_divergent_blocks(kernel);
  return any_of(barriers, [&](const CallInst* call) { return divergent.contains(call->getParent()); });
}

}  // namespace

bool make_resumable(Module& module) {
  bool has_changed = false;
  for (Function* kernel : kernels(module)) {
    std::vector<CallInst*> calls = ordered_stops(*kernel);
    if (calls.empty()) continue;
    if (!is_divergent(*kernel, calls) && !is_tangled(*kernel, calls)) {
      for (CallInst* meeting : calls_in(*kernel, meeting_function)) {
        Builder builder{*meeting};
        wait_together(builder, *meeting, meeting->getArgOperand(2));
        replace(*meeting, meeting->getArgOperand(0));
      }
      continue;
    }
    has_changed = true;
    unroll_short_loops(*kernel, calls);
    calls = ordered_stops(*kernel);
    if (run_in_lockstep(*kernel, calls)) continue;
    if (all_of(calls, [](const CallInst* call) { return stop_kind(*call) == stops::Kind::barrier; })) {
      Rounds{*kernel}.end_with_barrier(calls);
    } else {
      Rounds{*kernel}.end_with_scheduler(calls);
    }
  }
  return has_changed;
}

}  // namespace capstan::hipcc
