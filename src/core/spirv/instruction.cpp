#include "core/spirv/instruction.hpp"

#include "core/fail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace capstan::core::spirv {
namespace {

/// A run of opcodes with one signature.
struct Run {
  Op first;
  Op last;
  std::string_view signature;
};

constexpr Run one(Op op, std::string_view signature) { return {op, op, signature}; }

using enum spv::Op;

constexpr Run runs[] = {
    {OpNop, OpSourceExtension, ""},
    one(OpName, "is"),
    one(OpMemberName, "ils"),
    one(OpString, "s"),
    one(OpLine, "ill"),
    {OpExtension, OpExtInstImport, "s"},
    one(OpExtInst, "il"),
    one(OpMemoryModel, "ll"),
    one(OpEntryPoint, "lis*"),
    one(OpExecutionMode, "il"),
    one(OpCapability, "l"),
    {OpTypeVoid, OpTypeBool, ""},
    one(OpTypeInt, "ll"),
    one(OpTypeFloat, "l"),
    {OpTypeVector, OpTypeImage, "il"},
    one(OpTypeSampler, ""),
    one(OpTypeSampledImage, "i"),
    one(OpTypeArray, "ii"),
    one(OpTypeRuntimeArray, "i"),
    one(OpTypeStruct, "*"),
    one(OpTypeOpaque, "s"),
    one(OpTypePointer, "li"),
    one(OpTypeFunction, "i*"),
    {OpTypeEvent, OpTypePipe, ""},
    one(OpTypeForwardPointer, "il"),
    {OpConstantTrue, OpConstantFalse, ""},
    one(OpConstant, "l"),
    one(OpConstantComposite, "*"),
    {OpConstantSampler, OpSpecConstantFalse, ""},
    one(OpSpecConstant, "l"),
    one(OpSpecConstantComposite, "*"),
    one(OpFunction, "li"),
    {OpFunctionParameter, OpFunctionEnd, ""},
    one(OpFunctionCall, "i*"),
    one(OpVariable, "l*"),
    one(OpLoad, "i"),
    {OpStore, OpCopyMemory, "ii"},
    one(OpCopyMemorySized, "iii"),
    {OpAccessChain, OpPtrAccessChain, "i*"},
    {OpGenericPtrMemSemantics, OpInBoundsPtrAccessChain, "i*"},
    one(OpDecorate, "il"),
    one(OpMemberDecorate, "ill"),
    one(OpDecorationGroup, ""),
    one(OpGroupDecorate, "i*"),
    one(OpGroupMemberDecorate, "i"),
    {OpVectorExtractDynamic, OpVectorInsertDynamic, "ii*"},
    one(OpVectorShuffle, "ii"),
    one(OpCompositeConstruct, "*"),
    one(OpCompositeExtract, "i"),
    one(OpCompositeInsert, "ii"),
    one(OpCopyObject, "i"),
    {OpConvertFToU, OpFNegate, "i"},
    {OpIAdd, OpSMulExtended, "ii"},
    {OpAny, OpBitCount, "i*"},
    {OpControlBarrier, OpMemoryBarrier, "ii*"},
    {OpAtomicLoad, OpAtomicXor, "iii*"},
    one(OpPhi, "*"),
    one(OpLoopMerge, "iil"),
    one(OpSelectionMerge, "il"),
    one(OpLabel, ""),
    one(OpBranch, "i"),
    one(OpBranchConditional, "iii"),
    one(OpSwitch, "ii"),
    one(OpReturn, ""),
    one(OpReturnValue, "i"),
    one(OpUnreachable, ""),
    {OpLifetimeStart, OpLifetimeStop, "il"},
    {OpGroupAsyncCopy, OpGroupBroadcast, "ii*"},
    {OpGroupIAdd, OpGroupSMax, "ili"},
    one(OpNoLine, ""),
    {OpAtomicFlagTestAndSet, OpAtomicFlagClear, "iii"},
    one(OpModuleProcessed, "s"),
    {OpExecutionModeId, OpDecorateId, "il*"},
    {OpGroupNonUniformElect, OpGroupNonUniformBallotBitExtract, "i*"},
    one(OpGroupNonUniformBallotBitCount, "ili"),
    {OpGroupNonUniformBallotFindLSB, OpGroupNonUniformShuffleDown, "ii*"},
    {OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor, "ili*"},
    {OpPtrEqual, OpPtrDiff, "ii"},
    {OpSDot, OpSUDot, "ii"},
    {OpSDotAccSat, OpSUDotAccSat, "iii"},
    {OpSubgroupShuffleINTEL, OpSubgroupBlockWriteINTEL, "i*"},
    {OpAtomicFMinEXT, OpAtomicFMaxEXT, "iiii"},
    {OpAssumeTrueKHR, OpExpectKHR, "i*"},
    {OpDecorateString, OpMemberDecorateString, "il"},
    one(OpLoopControlINTEL, ""),
    one(OpAtomicFAddEXT, "iiii"),
};
static_assert(std::ranges::is_sorted(runs, {}, &Run::last));

}  // namespace

void refuse(std::string_view fault) { fail(Errc::invalid_program, "the SPIR-V module {}", fault); }

void refuse_malformed(std::string_view fault) {
  refuse(fmt::format("is truncated or damaged: {}; copy or compile it again", fault));
}

Word Instruction::operand(std::size_t index) const {
  if (index >= operands.size()) {
    refuse_malformed(fmt::format("an instruction with opcode {} lacks an operand", static_cast<Word>(op)));
  }
  return operands[index];
}

std::string Instruction::string(std::size_t index) const {
  std::string text;
  for (;; ++index) {
    const Word word = operand(index);
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto character = static_cast<char>(word >> shift);
      if (character == '\0') return text;
      text += character;
    }
  }
}

Instruction decode(std::span<const Word> words) {
  Instruction instruction{static_cast<Op>(words.front() & spv::OpCodeMask), 0, 0, words.subspan(1)};
  const auto take = [&] {
    const Word word = instruction.operand(0);
    if (word == 0) refuse_malformed("an instruction has 0 for its type, result or operation");
    instruction.operands = instruction.operands.subspan(1);
    return word;
  };

  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(instruction.op, &has_result, &has_type);
  if (has_type) instruction.type = take();
  if (has_result) instruction.result = take();
  if (instruction.op == OpSpecConstantOp) {
    instruction.op = static_cast<Op>(take());
    if (!instruction.is_in(OpAccessChain, OpInBoundsPtrAccessChain) &&
        !instruction.is_in(OpVectorExtractDynamic, OpBitCount)) {
      instruction.op = OpSpecConstantOp;  // Not a computation that we know, so it stays opaque.
    }
  }
  return instruction;
}

std::optional<std::string_view> signature(Op op) {
  const Run* run = std::ranges::lower_bound(runs, op, {}, &Run::last);
  if (run == std::end(runs) || op < run->first) return std::nullopt;
  return run->signature;
}

}  // namespace capstan::core::spirv
