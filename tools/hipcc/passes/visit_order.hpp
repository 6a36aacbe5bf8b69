#pragma once

#include "hipcc/passes/ir.hpp"

namespace capstan::hipcc {

/// The order in which a kernel in lockstep visits its stops. The whole block visits them by rising number,
/// and repeats the stops of a loop for as long as any thread is at one of them.
///
/// A thread runs on to its next stop at once, and waits there for the visit. It *passes* the stops that the
/// block visits in the meantime, which is right only if no thread at those stops needs it.
class VisitOrder {
 public:
  /// The stops of one loop.
  struct Range {
    unsigned first;
    unsigned last;
    bool may_poll;  ///< Its end may depend on what another thread has yet to store.

    [[nodiscard]] bool contains(unsigned number) const { return first <= number && number <= last; }
  };

  /// Of the convergences, it keeps only those that end the turn of a loop. The order itself brings lanes
  /// together at the others.
  VisitOrder(Function& kernel, ArrayRef<CallInst*> ordered_stops);

  /// Stops are numbered from 1, and 0 stands for the kernel's start.
  [[nodiscard]] unsigned stop_count() const { return static_cast<unsigned>(stops_.size()); }
  [[nodiscard]] CallInst& stop(unsigned number) const { return *stops_[number - 1].call; }

  /// A loop comes before the loops around it.
  [[nodiscard]] ArrayRef<Range> loops() const { return loops_; }

  /// Whether a thread may go straight from one stop to the other.
  [[nodiscard]] bool allows(unsigned from, unsigned goal) const;

 private:
  struct Stop {
    CallInst* call;
    bool is_uniform;  ///< All threads come to it together, apart from those that come to no stop again.
  };

  [[nodiscard]] bool may_pass(unsigned passed, unsigned goal) const;
  [[nodiscard]] const Range* innermost_loop_around(unsigned one, unsigned other) const;

  std::vector<Stop> stops_;
  std::vector<Range> loops_;
  bool can_repeat_ = false;  ///< Whether any thread may go back to an earlier stop.
};

}  // namespace capstan::hipcc
