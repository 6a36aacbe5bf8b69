#include "drivers/common/spirv_types.hpp"

#include "drivers/common/arena.hpp"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <set>

namespace capstan::sim {

SpirvTypes::SpirvTypes(const SpirvModule& module) {
  std::map<std::uint32_t, std::uint32_t> constants;
  std::set<std::uint32_t> packed;
  for (const Words word : module.instructions()) {
    if (word.size() < 3) continue;
    const std::uint32_t op = opcode(word);
    if (op == spv::OpDecorate && word[2] == spv::DecorationCPacked) packed.insert(word[1]);
    if (op == spv::OpTypeInt || op == spv::OpTypeFloat) add_aligned(word[1], word[2] / 8);
    if (op == spv::OpTypeStruct) add_struct(word[1], word.subspan(2), packed.contains(word[1]));
    if (op == spv::OpTypeForwardPointer) add_aligned(word[1], sizeof(void*));
    if (word.size() < 4) continue;
    if (op == spv::OpConstant || op == spv::OpSpecConstant) constants[word[2]] = word[3];
    if (op == spv::OpTypeVector)
      add_aligned(word[1], types_[word[2]].size * (word[3] == 3 ? 4 : word[3]), word[2]);
    if (op == spv::OpTypeArray) {
      types_[word[1]] = {
          types_[word[2]].size * constants[word[3]], types_[word[2]].alignment, word[2], {}, {}};
    }
    if (op == spv::OpTypePointer) {
      add_aligned(word[1], sizeof(void*), word[3]);
      types_[word[1]].storage_class = word[2];
    }
  }
}

const SpirvTypes::Type& SpirvTypes::operator[](std::uint32_t id) const {
  static const Type* const unknown = new Type;
  const auto found = types_.find(id);
  return found != types_.end() ? found->second : *unknown;
}

SpirvTypes::Part SpirvTypes::part(std::uint32_t id, std::size_t index) const {
  const Type& whole = (*this)[id];
  if (index < whole.members.size()) return whole.members[index];
  return {whole.element, index * (*this)[whole.element].size};
}

void SpirvTypes::add_aligned(std::uint32_t id, std::size_t size, std::uint32_t element) {
  types_[id] = {size, std::max<std::size_t>(size, 1), element, {}, {}};
}

void SpirvTypes::add_struct(std::uint32_t id, Words members, bool packed) {
  Type whole;
  for (const std::uint32_t member : members) {
    const Type& type = (*this)[member];
    if (type.size == 0) return;
    const std::size_t alignment = packed ? 1 : type.alignment;
    whole.members.push_back({member, round_up(whole.size, alignment)});
    whole.size = whole.members.back().offset + type.size;
    whole.alignment = std::max(whole.alignment, alignment);
  }
  whole.size = round_up(whole.size, whole.alignment);
  types_[id] = std::move(whole);
}

}  // namespace capstan::sim
