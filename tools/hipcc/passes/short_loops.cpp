#include "hipcc/passes/short_loops.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace capstan::hipcc {

void unroll_short_loops(Function& kernel, ArrayRef<CallInst*> calls) {
  constexpr std::uint64_t max_calls = 64;
  constexpr std::uint64_t max_new_instructions = 4000;
  DominatorTree dominators{kernel};
  LoopInfo loops{dominators};
  AssumptionCache assumptions{kernel};
  const TargetLibraryInfoImpl library{kernel.getParent()->getTargetTriple()};
  TargetLibraryInfo functions{library};
  ScalarEvolution evolution{kernel, functions, assumptions, dominators, loops};

  const auto has_call = [&](const Loop* loop) {
    return any_of(calls, [&](const CallInst* call) { return loop->contains(call); });
  };
  SmallVector<Loop*> chosen;
  DenseMap<const Loop*, unsigned> turns;
  const auto stays = [&](const Loop* loop) { return has_call(loop) && !turns.contains(loop); };
  for (Loop* loop : to_vector(reverse(loops.getLoopsInPreorder()))) {
    if (!has_call(loop) || any_of(loop->getSubLoops(), stays)) continue;
    const unsigned count = evolution.getSmallConstantTripCount(loop);
    if (count == 0 || count > max_calls) continue;
    chosen.push_back(loop);
    turns[loop] = count;
  }
  const auto copies_of = [&](const Instruction& instruction) {
    std::uint64_t copies = 1;
    for (const Loop* loop = loops.getLoopFor(instruction.getParent()); loop != nullptr;
         loop = loop->getParentLoop())
      copies = std::min(copies * turns.lookup_or(loop, 1), max_new_instructions + 2);
    return copies;
  };
  std::uint64_t call_count = 0;
  std::uint64_t new_instructions = 0;
  for (const CallInst* call : calls) call_count += copies_of(*call);
  for (const Instruction& instruction : instructions(kernel)) new_instructions += copies_of(instruction) - 1;
  if (call_count > max_calls || new_instructions > max_new_instructions) return;

  const TargetTransformInfo costs{kernel.getDataLayout()};
  for (Loop* loop : chosen) {
    simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, /*PreserveLCSSA=*/false);
    formLCSSARecursively(*loop->getOutermostLoop(), dominators, &loops, &evolution);
    UnrollLoopOptions options{};
    options.Count = turns[loop];
    UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions, &costs, nullptr,
               /*PreserveLCSSA=*/true);
  }
}

}  // namespace capstan::hipcc
