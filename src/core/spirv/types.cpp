#include "core/spirv/types.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace capstan::core::spirv {
namespace {

/// Far above any argument, and low enough that no product or sum of sizes overflows 64 bits.
constexpr std::uint64_t max_size = std::uint64_t{1} << 31U;

/// A struct with this many members may go on in `OpTypeStructContinuedINTEL`.
constexpr std::size_t max_members = 65'532;

constexpr Type pointer_type{8, 8, true};
constexpr Type sizeless_data{std::nullopt, 1, false};

std::optional<std::size_t> bounded(std::uint64_t size) {
  if (size == 0 || size > max_size) return std::nullopt;
  return static_cast<std::size_t>(size);
}

std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

Type scalar_type(Word bits) {
  if (bits < 8 || bits > 64 || !std::has_single_bit(bits)) return sizeless_data;
  return {bits / 8, bits / 8, false};
}

Type vector_type(const Type& component, Word count) {
  const Word stored = count == 3 ? 4 : count;
  const bool is_certain = component.size && std::has_single_bit(stored) && stored <= 16;
  const std::optional<std::size_t> size = is_certain ? bounded(*component.size * stored) : std::nullopt;
  return {size, size.value_or(1), component.may_hold_pointer};
}

/// A specialization constant for a length leaves the size open.
Type array_type(const Type& element, const Instruction& length) {
  const bool is_certain =
      element.size && length.op == Op::OpConstant &&
      std::ranges::all_of(length.operands.subspan(1), [](Word high) { return high == 0; });
  return {is_certain ? bounded(std::uint64_t{*element.size} * length.operands[0]) : std::nullopt,
          element.alignment, element.may_hold_pointer};
}

Type struct_type(const IdMap<Type>& types, std::span<const Id> members, bool packed) {
  if (members.size() >= max_members) return {};
  Type type = sizeless_data;
  bool is_certain = true;
  std::uint64_t end = 0;
  for (const Id id : members) {
    const Type& member = types[id];
    const std::size_t alignment = packed ? 1 : member.alignment;
    end = round_up(end, alignment) + member.size.value_or(0);
    is_certain = is_certain && member.size;
    type.alignment = std::max(type.alignment, alignment);
    type.may_hold_pointer = type.may_hold_pointer || member.may_hold_pointer;
  }
  if (is_certain) type.size = bounded(round_up(end, type.alignment));
  return type;
}

}  // namespace

// One pass will do: a type follows its parts, and a part that does not yet have a value counts as unknown.
IdMap<Type> find_types(const Binary& binary, const IdMap<Decorations>& decorations) {
  IdMap<Type> types{binary};
  for (const Instruction& instruction : binary.instructions()) {
    const Id id = instruction.result;
    const std::span<const Word> operands = instruction.operands;
    const auto set_aggregate = [&](Type type) {
      if (decorations[id].explicit_layout) type.size.reset();
      types.set(id, type);
    };
    switch (instruction.op) {
      case Op::OpTypeVoid:
      case Op::OpTypeBool:
      case Op::OpTypeEvent:
        types.set(id, sizeless_data);
        break;
      case Op::OpTypeInt:
      case Op::OpTypeFloat:
        types.set(id, scalar_type(operands[0]));
        break;
      case Op::OpTypeVector:
        types.set(id, vector_type(types[operands[0]], operands[1]));
        break;
      case Op::OpTypeArray:
        set_aggregate(array_type(types[operands[0]], binary.definition(operands[1])));
        break;
      case Op::OpTypeStruct:
        set_aggregate(struct_type(types, operands, decorations[id].packed));
        break;
      case Op::OpTypePointer:
        types.set(id, pointer_type);
        break;
      case Op::OpTypeForwardPointer:
        types.set(operands[0], pointer_type);
        break;
      default:
        break;
    }
  }
  return types;
}

}  // namespace capstan::core::spirv
