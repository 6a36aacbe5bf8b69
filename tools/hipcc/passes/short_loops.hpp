#pragma once

#include "hipcc/passes/ir.hpp"

namespace capstan::hipcc {

/// Unrolls the loops around these calls that have a fixed number of turns, from the innermost up to the first
/// that has not. It does nothing unless the kernel stays small.
void unroll_short_loops(Function& kernel, ArrayRef<CallInst*> calls);

}  // namespace capstan::hipcc
