#pragma once

#include "hipcc/passes/ir.hpp"

namespace capstan::hipcc {

/// Lets all threads go through every stop of the kernel in one order, whether their own way leads there or
/// not. That costs far less than rounds. It gives false, and leaves the kernel's meaning and its stops as
/// they are, if threads could have to meet at different stops.
[[nodiscard]] bool run_in_lockstep(Function& kernel, ArrayRef<CallInst*> ordered_stops);

}  // namespace capstan::hipcc
