#include "drivers/common/spirv_interface.hpp"

#include "drivers/common/arena.hpp"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>

namespace capstan::sim {
namespace {

using Words = std::span<const std::uint32_t>;

std::uint32_t opcode(Words instruction) { return instruction[0] & spv::OpCodeMask; }

std::string literal_string(Words words) {
  const std::string_view text(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(text.substr(0, text.find('\0')));
}

/// Lays types out as OpenCL C does. Feed it a module's instructions in order.
class TypeLayouts {
 public:
  void read(Words word) {
    if (word.size() < 3) return;
    const std::uint32_t op = opcode(word);
    if (op == spv::OpDecorate && word[2] == spv::DecorationCPacked) packed_.insert(word[1]);
    if (op == spv::OpTypeInt || op == spv::OpTypeFloat) add_aligned(word[1], word[2] / 8);
    if (op == spv::OpTypeStruct) add_struct(word[1], word.subspan(2));
    if (word.size() < 4) return;
    if (op == spv::OpConstant) constants_[word[2]] = word[3];
    if (op == spv::OpTypeVector) add_aligned(word[1], layouts_[word[2]].size * (word[3] == 3 ? 4 : word[3]));
    if (op == spv::OpTypeArray) {
      layouts_[word[1]] = {layouts_[word[2]].size * constants_[word[3]], layouts_[word[2]].alignment};
    }
    if (op == spv::OpTypePointer) {
      add_aligned(word[1], sizeof(void*));
      if (word[2] == spv::StorageClassFunction) by_value_[word[1]] = word[3];
    }
  }

  /// A struct is passed as a pointer to private memory.
  std::size_t parameter_size(std::uint32_t type) {
    return layouts_[by_value_.contains(type) ? by_value_[type] : type].size;
  }

 private:
  struct Layout {
    std::size_t size = 0;
    std::size_t alignment = 1;
  };

  void add_aligned(std::uint32_t type, std::size_t size) {
    layouts_[type] = {size, std::max<std::size_t>(size, 1)};
  }

  void add_struct(std::uint32_t type, Words members) {
    Layout whole;
    for (const std::uint32_t member : members) {
      const Layout part = layouts_[member];
      if (part.size == 0) return;
      const std::size_t alignment = packed_.contains(type) ? 1 : part.alignment;
      whole = {round_up(whole.size, alignment) + part.size, std::max(whole.alignment, alignment)};
    }
    layouts_[type] = {round_up(whole.size, whole.alignment), whole.alignment};
  }

  std::map<std::uint32_t, Layout> layouts_;
  std::map<std::uint32_t, std::uint32_t> constants_;
  std::map<std::uint32_t, std::uint32_t> by_value_;
  std::set<std::uint32_t> packed_;
};

}  // namespace

SpirvInterface::SpirvInterface(const SpirvModule& module) {
  TypeLayouts types;
  std::map<std::uint32_t, std::string> kernels;
  std::map<std::uint32_t, std::string> imported;
  std::set<std::uint32_t> built_in;
  std::vector<std::size_t>* sizes = nullptr;
  for (const Words word : module.instructions()) {
    types.read(word);
    const std::uint32_t op = opcode(word);
    if (op == spv::OpEntryPoint && word.size() > 3) {
      kernels[word[2]] = literal_string(word.subspan(3));
    } else if (op == spv::OpDecorate && word.size() > 3 && word[2] == spv::DecorationBuiltIn) {
      built_in.insert(word[1]);
    } else if (op == spv::OpDecorate && word.size() > 4 && word[2] == spv::DecorationLinkageAttributes) {
      const std::string name = literal_string(word.subspan(3));
      if (word.back() == spv::LinkageTypeImport) {
        imported[word[1]] = name;
      } else {
        exports.insert(name);
      }
    } else if (op == spv::OpFunction && word.size() > 2) {
      sizes = kernels.contains(word[2]) ? &parameter_sizes[kernels[word[2]]] : nullptr;
    } else if (op == spv::OpFunctionParameter && word.size() > 1 && sizes != nullptr) {
      sizes->push_back(types.parameter_size(word[1]));
    }
  }
  for (const auto& [id, name] : imported) {
    const bool provided =
        built_in.contains(id) || name.starts_with("llvm.") || name.find("__spirv_") != std::string::npos;
    if (!provided) imports.insert(name);
  }
}

void SpirvInterface::measure_parameters(Executable& executable) const {
  for (KernelSignature& kernel : executable.kernels) {
    const auto found = parameter_sizes.find(kernel.name);
    if (found == parameter_sizes.end() || found->second.size() != kernel.parameters.size()) continue;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      Parameter& parameter = kernel.parameters[i];
      if (parameter.kind == ArgumentKind::value && parameter.size == 0) parameter.size = found->second[i];
    }
  }
}

}  // namespace capstan::sim
