#include "spirv/opencl_c/kernel_writer.hpp"

#include "spirv/opencl_c/kernel_call.hpp"
#include "spirv/opencl_c/names.hpp"
#include "spirv/opencl_c/unsupported.hpp"
#include "spirv/opencl_c/work_items.hpp"

#include <algorithm>

namespace capstan::spirv {
namespace {

class KernelWriter {
 public:
  KernelWriter(const KernelRoutine& kernel, TranslatedKernel& written, Source& source, Budget& budget)
      : kernel_{kernel},
        written_{written},
        routine_{*kernel.routine},
        unit_{routine_.unit},
        source_{source},
        budget_{budget} {}

  void write() {
    for (const Instruction* mode : kernel_.modes) add_mode(*mode);
    if (const std::size_t hint = source_.dialect().arena.size_hint)
      attributes_ += fmt::format("__attribute__((work_group_size_hint({}, 1, 1))) ", hint);
    const KernelCall call{routine_, source_, budget_};
    if (const std::size_t bytes = source_.dialect().arena.bytes) {
      constexpr std::size_t alignment = 128;
      statements_ +=
          fmt::format("  __local uchar _arena[{}] __attribute__((aligned({})));\n", bytes, alignment);
    }
    for (const KernelCall::Parameter& parameter : call.parameters()) add_parameter(parameter);
    if (routine_.takes_context()) add_context(call);
    statements_ += call.statements();
    written_.chaining = chaining(call);
    source_.write("\n__kernel {}void {}({}) {{\n{}}}\n", attributes_, written_.source_name,
                  fmt::join(parameters_, ", "), statements_);
  }

 private:
  void add_mode(const Instruction& instruction) {
    using enum spv::ExecutionMode;
    const auto number = [&](std::size_t index) -> std::uint64_t {
      const Word word = instruction.operand(2 + index);
      return instruction.op == Op::OpExecutionMode ? word : unit_.constants.number(word).value_or(0);
    };
    const spv::ExecutionMode mode{instruction.operands[1]};
    if (mode == LocalSize || mode == LocalSizeId) {
      attributes_ +=
          fmt::format("__attribute__((reqd_work_group_size({}, {}, {}))) ", number(0), number(1), number(2));
    } else if (mode == LocalSizeHint || mode == LocalSizeHintId) {
      if (source_.dialect().arena.size_hint != 0) return;
      attributes_ +=
          fmt::format("__attribute__((work_group_size_hint({}, {}, {}))) ", number(0), number(1), number(2));
    } else if (mode == SubgroupSize) {
      if (std::ranges::count(source_.dialect().sub_group_sizes, number(0)) != 0) {
        attributes_ += fmt::format("__attribute__((intel_reqd_sub_group_size({}))) ", number(0));
      } else if (number(0) != source_.dialect().emulated_sub_group_size()) {
        throw Unsupported{fmt::format("OpExecutionMode: the device has no sub-groups of {}", number(0))};
      }
      written_.required_sub_group_size = static_cast<std::uint32_t>(number(0));
    } else if (mode == DenormFlushToZero || mode == RoundingModeRTZ || mode == RoundingModeRTPINTEL ||
               mode == RoundingModeRTNINTEL) {
      throw Unsupported{"OpExecutionMode: OpenCL C cannot set a kernel's floating-point mode"};
    }
  }

  void add_parameter(const KernelCall::Parameter& parameter) {
    if (parameter.space == Space::local && source_.dialect().arena.bytes != 0) {
      parameters_.push_back(fmt::format("uint {}_offset", parameter.name));
      statements_ += fmt::format("  {0} {1} = ({0})(_arena + {1}_offset);\n", parameter.type, parameter.name);
      return;
    }
    // A driver may give a constant buffer another address than the host knows.
    if (parameter.space == Space::constant)
      written_.constant_pointers.push_back(static_cast<unsigned>(parameters_.size()));
    parameters_.push_back(
        fmt::format("{} {}{}", parameter.type, parameter.is_restricted ? "restrict " : "", parameter.name));
  }

  void add_context(const KernelCall& call) {
    statements_ += "  cs_context _context;\n";
    if (routine_.reaches_globals) {
      parameters_.emplace_back("__global uchar* _globals");
      statements_ += "  _context.globals = _globals;\n";
    }
    for (const Variable* local : call.locals()) {
      written_.local_bytes += round_up(local->size, local->alignment);
      statements_ += declare_local(*local, source_);
    }
    if (const std::size_t most = source_.dialect().max_local_bytes; written_.local_bytes > most) {
      throw Unsupported{fmt::format("OpVariable: it has {} bytes of local memory, and the device has {}",
                                    written_.local_bytes, most)};
    }
  }

  [[nodiscard]] Chaining chaining(const KernelCall& call) const {
    const auto fits_table = [](const KernelCall::Parameter& parameter) {
      return parameter.space != Space::constant && parameter.alignment <= chain_alignment;
    };
    if (!std::ranges::all_of(call.parameters(), fits_table) || call.takes_images_or_samplers() ||
        routine_.may_wait_for_warp || !source_.dialect().device_atomics ||
        (call.meets_others() && !links_can_meet(source_.dialect())))
      return Chaining::never;
    return call.meets_others() ? Chaining::whole_group : Chaining::any_group;
  }

  const KernelRoutine& kernel_;
  TranslatedKernel& written_;
  const Routine& routine_;
  const Unit& unit_;
  Source& source_;
  Budget& budget_;
  std::string attributes_;
  std::vector<std::string> parameters_;
  std::string statements_;
};

}  // namespace

TranslatedKernel write_kernel(const KernelRoutine& kernel, std::size_t number, Source& source,
                              Budget& budget) {
  TranslatedKernel written{
      .name = kernel.name,
      .source_name = is_free_name(kernel.name) ? kernel.name : fmt::format("cs_kernel{}", number),
      .refusal = kernel.routine->refusal,
      .takes_variables = kernel.routine->reaches_globals};
  try {
    if (!written.is_refused()) KernelWriter{kernel, written, source, budget}.write();
  } catch (const Unsupported& unsupported) {
    written.refusal = unsupported.what();
  }
  if (!written.refusal.empty())
    written.refusal = fmt::format("kernel {:?} cannot run, because of {}", kernel.name, written.refusal);
  return written;
}

}  // namespace capstan::spirv
