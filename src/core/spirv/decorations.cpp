#include "core/spirv/decorations.hpp"

#include <algorithm>
#include <bit>

namespace capstan::core::spirv {
namespace {

/// What one `OpDecorate` says.
Decorations parse(const Instruction& instruction) {
  Decorations found;
  switch (spv::Decoration{instruction.operand(1)}) {
    case spv::Decoration::SpecId:
      found.spec_id = instruction.operand(2);
      break;
    case spv::Decoration::Alignment:
      if (std::has_single_bit(instruction.operand(2))) found.alignment = instruction.operand(2);
      break;
    case spv::Decoration::FuncParamAttr:
      found.by_value =
          spv::FunctionParameterAttribute{instruction.operand(2)} == spv::FunctionParameterAttribute::ByVal;
      break;
    case spv::Decoration::CPacked:
      found.packed = true;
      break;
    case spv::Decoration::ArrayStride:
    case spv::Decoration::Offset:
      found.explicit_layout = true;
      break;
    case spv::Decoration::LinkageAttributes:
      found.imported = spv::LinkageType{instruction.operands.back()} == spv::LinkageType::Import;
      break;
    case spv::Decoration::BuiltIn:
      found.built_in = true;
      break;
    default:
      break;
  }
  return found;
}

Decorations merge(const Decorations& a, const Decorations& b) {
  return {.spec_id = a.spec_id ? a.spec_id : b.spec_id,
          .alignment = std::max(a.alignment, b.alignment),
          .by_value = a.by_value || b.by_value,
          .packed = a.packed || b.packed,
          .explicit_layout = a.explicit_layout || b.explicit_layout,
          .imported = a.imported || b.imported,
          .built_in = a.built_in || b.built_in};
}

}  // namespace

IdMap<Decorations> find_decorations(const Binary& binary) {
  IdMap<Decorations> decorations{binary};
  const auto add = [&](Id target, const Decorations& more) {
    decorations.set(target, merge(decorations[target], more));
  };
  const auto add_to_member = [&](Id structure, bool is_offset) {
    Decorations more;
    more.explicit_layout = is_offset;
    add(structure, more);
  };

  // One pass will do: a group's decorations precede its uses.
  for (const Instruction& instruction : binary.instructions()) {
    const std::span<const Word> operands = instruction.operands;
    if (instruction.op == Op::OpDecorate) {
      add(operands[0], parse(instruction));
    } else if (instruction.op == Op::OpMemberDecorate) {
      add_to_member(operands[0], spv::Decoration{operands[2]} == spv::Decoration::Offset);
    } else if (instruction.op == Op::OpGroupDecorate) {
      for (const Id target : operands.subspan(1)) add(target, decorations[operands[0]]);
    } else if (instruction.op == Op::OpGroupMemberDecorate) {
      for (std::size_t i = 1; i < operands.size(); i += 2) {
        add_to_member(operands[i], decorations[operands[0]].explicit_layout);
      }
    }
  }
  return decorations;
}

}  // namespace capstan::core::spirv
