#pragma once

// The state of a loop that all threads of a block repeat together, for as long as any of them has work in it.

#include "hipcc/passes/ir.hpp"

namespace capstan::hipcc {

/// A private variable of the loop. It is volatile, or the driver's optimiser would thread the states through
/// the loop and undo its simple shape.
class LoopVariable {
 public:
  LoopVariable(Builder& builder, std::uint32_t first)
      : builder_{builder}, address_{builder.local(builder.getInt32Ty(), Align{4})} {
    set(builder.getInt32(first));
  }

  [[nodiscard]] Value* get() const {
    return builder_.CreateLoad(builder_.getInt32Ty(), address_, /*isVolatile=*/true);
  }
  void set(Value* value) const { builder_.CreateStore(value, address_, /*isVolatile=*/true); }
  void increment() const { set(builder_.CreateAdd(get(), builder_.getInt32(1))); }

 private:
  Builder& builder_;
  Value* address_;
};

/// Tells all threads whether any of them has work left, at the cost of one barrier in each round:
///
///   if (has_work) busy[round % 2] = round;
///   barrier();
///   return busy[round % 2] == round;
///
/// A word is written again only after another barrier, by which time all have read it. It needs no first
/// value: one that happens to match costs all threads an empty round.
class BusyFlag {
 public:
  /// All threads must increment `round` between two waits.
  BusyFlag(Builder& builder, const LoopVariable& round);

  void raise() const;

  /// Gives whether any thread has raised the flag in this round.
  [[nodiscard]] Value* wait() const;

 private:
  [[nodiscard]] Value* word_of(Value* round) const;

  Builder& builder_;
  const LoopVariable& round_;
  GlobalVariable* words_;
};

}  // namespace capstan::hipcc
