// The kernel becomes a line of phases, with a real barrier before each:
//
//   for each stop, in order:
//     wait(stop);
//     if (state == stop) state = run_from(stop);
//     if (stop ends a loop && any_thread(state is in that loop)) go back to the loop's first stop;
//
// A thread that is not at a meeting brings a word of 0 to it, which no warp function can tell from its
// absence. Code that follows several stops is copied into the phase of each.

#include "hipcc/passes/lockstep.hpp"

#include "hipcc/passes/carried_values.hpp"
#include "hipcc/passes/loop_state.hpp"
#include "hipcc/passes/stops.hpp"
#include "hipcc/passes/visit_order.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace capstan::hipcc {
namespace {

/// A zero that no driver can tell to be the same in all threads.
Value* varying_zero(Builder& builder) {
  const auto along_x = [&](StringRef name) {
    return builder.instruction(name, builder.getInt64Ty(), builder.getInt32(0));
  };
  Value* index = along_x("BuiltInLocalInvocationId");
  return builder.CreateZExt(builder.CreateICmpUGE(index, along_x("BuiltInWorkgroupSize")),
                            builder.getInt32Ty());
}

/// Makes the loops of the line, around the phases that a builder appends.
class Repetitions {
 public:
  Repetitions(Builder& builder, ArrayRef<VisitOrder::Range> loops, Value* state)
      : builder_{builder}, loops_{loops}, state_{state}, round_{builder, 0}, busy_{builder, round_} {}

  void begin_at(unsigned phase) {
    for (const VisitOrder::Range& loop : loops_) {
      if (loop.first != phase) continue;
      headers_.push_back(new_block());
      builder_.CreateBr(headers_.back());
      builder_.SetInsertPoint(headers_.back());
    }
  }

  void end_at(unsigned phase) {
    for (const VisitOrder::Range& loop : loops_) {
      if (loop.last == phase) repeat(loop, headers_.pop_back_val());
    }
  }

 private:
  BasicBlock* new_block() {
    return BasicBlock::Create(builder_.getContext(), "", builder_.GetInsertBlock()->getParent());
  }

  void repeat(const VisitOrder::Range& loop, BasicBlock* header) {
    BasicBlock* stays = new_block();
    BasicBlock* wait = new_block();
    BasicBlock* after = new_block();
    round_.increment();
    Value* offset =
        builder_.CreateSub(builder_.CreateLoad(builder_.getInt32Ty(), state_), builder_.getInt32(loop.first));
    builder_.CreateCondBr(builder_.CreateICmpULE(offset, builder_.getInt32(loop.last - loop.first)), stays,
                          wait);
    builder_.SetInsertPoint(stays);
    busy_.raise();
    builder_.CreateBr(wait);
    builder_.SetInsertPoint(wait);
    builder_.CreateCondBr(busy_.wait(), header, after);
    builder_.SetInsertPoint(after);
  }

  Builder& builder_;
  ArrayRef<VisitOrder::Range> loops_;
  Value* state_;
  LoopVariable round_;
  BusyFlag busy_;
  SmallVector<BasicBlock*> headers_;  ///< Of the loops that have begun and not ended.
};

/// Phase 0 runs from the kernel's start, and each later one from the stop of its number.
class Phases {
 public:
  /// Ends a block at each stop.
  Phases(Function& kernel, ArrayRef<CallInst*> calls)
      : kernel_{kernel}, order_{kernel, calls}, starts_{&kernel.getEntryBlock()} {
    for (unsigned number = 1; number <= order_.stop_count(); ++number) {
      CallInst& stop = order_.stop(number);
      starts_.push_back(stop.getParent()->splitBasicBlock(stop.getNextNode()));
      numbers_[starts_.back()] = number;
    }
  }

  [[nodiscard]] bool is_possible() const {
    constexpr std::size_t max_growth = 3;
    std::size_t size = 0;
    for (unsigned phase = 0; phase < starts_.size(); ++phase) {
      for (const BasicBlock* block : blocks_of(phase)) {
        size += block->size();
        const unsigned next = stop_after(*block);
        if (next != 0 && !order_.allows(phase, next)) return false;
      }
    }
    return size <= max_growth * kernel_.getInstructionCount();
  }

  void build() {
    starts_.front() = split_off_invariants(kernel_);
    Builder builder{*kernel_.getEntryBlock().getTerminator()};
    Type* number = builder.getInt32Ty();
    Value* state = builder.local(number, Align{4});
    Value* word = builder.local(number, Align{4});
    std::optional<Repetitions> repetitions;
    // PoCL puts barriers of its own into a phase that all threads seem to enter together, and 7.1 then
    // miscompiles a loop that follows. So in a line with loops, every phase seems to depend on the thread.
    Value* zero = builder.getInt32(0);
    if (!order_.loops().empty()) {
      repetitions.emplace(builder, order_.loops(), state);
      zero = varying_zero(builder);
    }
    for (CallInst* call : calls_in(kernel_, convergence_function)) {
      call->replaceAllUsesWith(builder.getInt32(~0U));
      if (!is_stop(*call)) call->eraseFromParent();
    }
    for (CallInst* meeting : calls_in(kernel_, meeting_function)) {
      Builder{*meeting}.CreateStore(meeting->getArgOperand(2), word);
      meeting->replaceAllUsesWith(meeting->getArgOperand(0));
    }
    carry_in_variables(kernel_, ArrayRef<BasicBlock*>{starts_}.drop_front());

    builder.SetInsertPoint(new_block());
    kernel_.getEntryBlock().getTerminator()->setSuccessor(0, copy_phase(0, state, builder.GetInsertBlock()));
    for (unsigned phase = 1; phase < starts_.size(); ++phase) {
      if (repetitions) repetitions->begin_at(phase);
      Value* is_here = builder.CreateICmpEQ(builder.CreateLoad(number, state),
                                            builder.CreateAdd(zero, builder.getInt32(phase)));
      if (const CallInst& stop = order_.stop(phase); stop_kind(stop) != stops::Kind::convergence) {
        wait_together(builder, stop,
                      builder.CreateSelect(is_here, builder.CreateLoad(number, word), builder.getInt32(0)));
      }
      BasicBlock* next = new_block();
      builder.CreateCondBr(is_here, copy_phase(phase, state, next), next);
      builder.SetInsertPoint(next);
      if (repetitions) repetitions->end_at(phase);
    }
    builder.CreateRetVoid();
    EliminateUnreachableBlocks(kernel_);
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }

  [[nodiscard]] bool is_stop(const CallInst& call) const {
    const unsigned number = stop_after(*call.getParent());
    return number != 0 && &order_.stop(number) == &call;
  }

  /// The number of the stop that ends the block, or 0.
  [[nodiscard]] unsigned stop_after(const BasicBlock& block) const {
    return numbers_.lookup(block.getSingleSuccessor());
  }

  [[nodiscard]] SetVector<BasicBlock*> blocks_of(unsigned phase) const {
    SetVector<BasicBlock*> blocks;
    blocks.insert(starts_[phase]);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      if (BasicBlock* block = blocks[index]; stop_after(*block) == 0) blocks.insert_range(successors(block));
    }
    return blocks;
  }

  /// Gives the copy's first block. The copy sets the state to the stop that it reaches, and goes to `next`.
  BasicBlock* copy_phase(unsigned phase, Value* state, BasicBlock* next) {
    ValueToValueMapTy copied;
    SmallVector<BasicBlock*> copies;
    const SetVector<BasicBlock*> originals = blocks_of(phase);
    for (BasicBlock* block : originals) {
      copies.push_back(CloneBasicBlock(block, copied, "", &kernel_));
      copied[block] = copies.back();
      for (PHINode& phi : copies.back()->phis()) {
        phi.removeIncomingValueIf(
            [&](unsigned edge) { return !originals.contains(phi.getIncomingBlock(edge)); },
            /*DeletePHIIfEmpty=*/false);
      }
    }
    remapInstructionsInBlocks(copies, copied);
    for (const auto& [block, copy] : zip(originals, copies)) {
      const unsigned stop = stop_after(*block);
      if (stop == 0 && !isa<ReturnInst>(block->getTerminator())) continue;
      if (stop != 0) cast<Instruction>(copied[&order_.stop(stop)])->eraseFromParent();
      Instruction& end = *copy->getTerminator();
      Builder builder{end};
      builder.CreateStore(builder.getInt32(stop), state);
      replace(end, builder.CreateBr(next));
    }
    return copies.front();
  }

  Function& kernel_;
  VisitOrder order_;
  std::vector<BasicBlock*> starts_;
  DenseMap<const BasicBlock*, unsigned> numbers_;  ///< Of the phases, by their starts.
};

}  // namespace

bool run_in_lockstep(Function& kernel, ArrayRef<CallInst*> ordered_stops) {
  Phases phases{kernel, ordered_stops};
  if (!phases.is_possible()) return false;
  phases.build();
  return true;
}

}  // namespace capstan::hipcc
