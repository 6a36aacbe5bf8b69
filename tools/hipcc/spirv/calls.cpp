#include "hipcc/spirv/passes.hpp"

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <map>

namespace capstan::hipcc {
namespace {

using enum spv::Op;

Routine& routine_of(Draft& draft, Id id) { return *std::ranges::find(draft.routines, id, &Routine::id); }

/// The translator makes each entry point a wrapper around a function of the same name. Drivers drop the
/// wrapper again, and with it any change to it.
void unwrap(Draft& draft, Statement& entry_point) {
  const Id wrapper = entry_point.operands[1];
  const std::vector<Id> callees = routine_of(draft, wrapper).callees();
  if (callees.size() != 1 || draft.name(callees[0]) != entry_point.view().string(2)) return;
  entry_point.operands[1] = callees[0];
  for (Statement& mode : draft.preamble) {
    if (mode.op == OpExecutionMode && mode.operands[0] == wrapper) mode.operands[0] = callees[0];
  }
}

void widen_booleans(Draft& draft, Routine& kernel) {
  for (Statement& parameter : kernel.parameters) {
    if (draft.definition(parameter.type).op != OpTypeBool) continue;
    const Id truth = draft.new_id();
    kernel.for_each_statement([&](Statement& statement) {
      statement.for_each_id([&](Id& id) { id = id == parameter.result ? truth : id; });
    });
    kernel.prepend({{OpINotEqual, parameter.type, truth, {parameter.result, draft.integer(8, 0)}}});
    parameter.type = draft.integer_type(8);
  }
  draft.retype(kernel);
}

/// The translator leaves `printf` an import, since the source is not OpenCL C.
void resolve_printf(Draft& draft) {
  const Id opencl = std::ranges::find(draft.preamble, OpExtInstImport, &Statement::op)->result;
  for (Routine& routine : draft.routines) {
    routine.for_each_statement([&](Statement& call) {
      if (call.op != OpFunctionCall || draft.name(call.operands[0]) != "printf") return;
      call.op = OpExtInst;
      call.operands[0] = OpenCLLIB::Printf;
      call.operands.insert(call.operands.begin(), opencl);
    });
  }
}

[[noreturn]] void refuse_import(const std::string& symbol) {
  if (symbol == "malloc" || symbol == "free") {
    refuse("malloc, free, new and delete are not supported in device code");
  }
  refuse("device code calls " + readable(symbol) +
         ", which this file does not define; calls between files "
         "need relocatable device code, which is not supported, so define it in a header");
}

/// `finished` has each function that was reached, and is false for the callers of this one.
void visit_calls(Draft& draft, Id id, std::map<Id, bool>& finished) {
  if (const auto [seen, is_new] = finished.try_emplace(id, false); !is_new) {
    if (!seen->second)
      refuse("recursion is not supported in device code, and " + readable(draft.name(id)) + " recurses");
    return;
  }
  const Routine& routine = routine_of(draft, id);
  if (routine.blocks.empty()) refuse_import(draft.name(id));
  for (const Id callee : routine.callees()) visit_calls(draft, callee, finished);
  finished[id] = true;
}

}  // namespace

void settle_calls(Draft& draft) {
  resolve_printf(draft);
  std::vector<Id> kernels;
  for (Statement& statement : draft.preamble) {
    // Of any other language, Intel's driver takes atomics for OpenCL 1.2's, which have no generic pointers.
    if (statement.op == OpSource)
      statement.operands = {static_cast<Word>(spv::SourceLanguage::OpenCL_CPP), 100'000};
    if (statement.op != OpEntryPoint) continue;
    unwrap(draft, statement);
    kernels.push_back(statement.operands[1]);
  }

  std::map<Id, bool> reached;
  for (const Id kernel : kernels) {
    visit_calls(draft, kernel, reached);
    widen_booleans(draft, routine_of(draft, kernel));
  }
  std::erase_if(draft.routines, [&](const Routine& routine) { return !reached.contains(routine.id()); });

  // Nothing is linked to the module, and an entry point must not be exported. A function that the translator
  // made of an intrinsic loses its name too, by which drivers would make it an exported intrinsic again.
  std::erase_if(draft.preamble, [&](const Statement& note) {
    if (note.op == OpName) return note.view().string(1).starts_with("spirv.llvm_");
    return note.op == OpDecorate && spv::Decoration{note.operands[1]} == spv::Decoration::LinkageAttributes &&
           !draft.decorations(note.operands[0]).imported;
  });
}

}  // namespace capstan::hipcc
