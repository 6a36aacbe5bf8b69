#pragma once

#include "hipcc/passes/ir.hpp"

namespace capstan::hipcc {

/// The blocks of a kernel that the threads of one HIP block may not all enter together. It errs only towards
/// more blocks, for a kernel whose threads do not race on shared memory.
[[nodiscard]] DenseSet<const BasicBlock*> find_divergent_blocks(Function& kernel);

/// The same among the threads that may yet come to one of these calls. A branch that only lets threads leave
/// for good, such as an early return, does not part those.
[[nodiscard]] DenseSet<const BasicBlock*> find_divergent_blocks_before(Function& kernel,
                                                                       ArrayRef<CallInst*> calls);

/// The blocks whose last instruction depends on the thread's index or on its private memory, or runs only if
/// those allow it. A driver sees that too, whatever it supposes of loads and calls.
[[nodiscard]] DenseSet<const BasicBlock*> find_plainly_varying_branches(Function& kernel);

}  // namespace capstan::hipcc
