#pragma once

#include "frontends/hip/code_object.hpp"
#include "hipcc/spirv/draft.hpp"

/// The steps from what `llvm-spirv` makes of HIP to what drivers take, in their order.
namespace capstan::hipcc {

/// Leaves only the kernels and what they call, with parameters that OpenCL allows. Refuses recursion, and
/// calls of functions that the module lacks.
void settle_calls(Draft& draft);

/// Gives `printf` its formats in the constant address space and in OpenCL's spelling.
void lower_printf(Draft& draft);

/// Puts blocks after their dominators, as SPIR-V demands, and drops the hints that the translator misplaces.
void settle_blocks(Draft& draft);

/// Moves the variables in global memory into one block, which becomes a parameter. No driver then needs
/// program-scope variables, and a symbol is part of an ordinary allocation.
[[nodiscard]] hip::Variables lower_variables(Draft& draft);

/// Makes static shared memory belong to the kernels, and dynamic shared memory their last parameter.
void lower_shared_memory(Draft& draft);

/// Gives a function its own copy of each struct that it takes by value and may write to. Drivers let the
/// threads of a kernel share the argument.
void copy_written_parameters(Draft& draft);

}  // namespace capstan::hipcc
