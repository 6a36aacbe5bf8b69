#include "spirv/translate.hpp"

#include "spirv/opencl_c/chain_writer.hpp"
#include "spirv/opencl_c/function_writer.hpp"
#include "spirv/opencl_c/kernel_writer.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace capstan::spirv {
namespace {

/// The flags that mean the same for the source as for SPIR-V. Those for the preprocessor and for warnings
/// have no effect on SPIR-V, and could break the source.
std::vector<std::string> effective_flags(const std::string& flags) {
  std::vector<std::string> kept;
  std::istringstream words{flags};
  bool drops_word = false;
  for (std::string word; words >> std::quoted(word);) {
    const bool is_for_source = word.starts_with("-D") || word.starts_with("-I") || word.starts_with("-U") ||
                               word.starts_with("-W") || word.starts_with("-cl-std=") ||
                               word == "-cl-kernel-arg-info" || word == "-cl-single-precision-constant";
    if (word.starts_with('-')) drops_word = is_for_source;
    if (drops_word) continue;
    if (word.find(' ') != std::string::npos) word = fmt::format("\"{}\"", word);
    if (word.starts_with('-') || kept.empty()) {
      kept.push_back(word);
    } else {
      kept.back() += ' ' + word;  // The flag's value.
    }
  }
  return kept;
}

/// The modules become one source, so none may get a liberty that another was not given.
std::string build_flags(std::span<const SpirvModule> modules, std::string_view link_flags,
                        const Dialect& dialect) {
  constexpr std::string_view exact_division = "-cl-fp32-correctly-rounded-divide-sqrt";
  std::vector<std::string> flags = effective_flags(modules.front().options.flags);
  for (const SpirvModule& module : modules.subspan(1)) {
    const std::vector<std::string> own = effective_flags(module.options.flags);
    const auto has = [](const std::vector<std::string>& list, std::string_view flag) {
      return std::ranges::find(list, flag) != list.end();
    };
    std::erase_if(flags, [&](const std::string& flag) { return flag != exact_division && !has(own, flag); });
    if (has(own, exact_division) && !has(flags, exact_division)) flags.emplace_back(exact_division);
  }
  std::ranges::move(effective_flags(std::string{link_flags}), std::back_inserter(flags));
  flags.push_back("-w -cl-std=" + dialect.standard);
  return fmt::to_string(fmt::join(flags, " "));
}

/// Modules whose functions have all been written.
struct Functions {
  Functions(std::span<const SpirvModule> modules, const Dialect& dialect)
      : units{modules.begin(), modules.end()}, source{dialect} {
    for (Routine* routine : graph.callees_first()) write_function(*routine, graph, variables, source, budget);
  }

  const std::deque<Unit> units;
  const Symbols symbols{units};
  const CallGraph graph{units, symbols};
  Budget budget;
  Source source;
  Variables variables{units, symbols, source, budget};
};

}  // namespace

Translation translate(std::span<const SpirvModule> modules, std::string_view link_flags,
                      const Dialect& dialect) {
  Functions written{modules, dialect};
  std::vector<TranslatedKernel> kernels;
  for (std::size_t number = 0; const KernelRoutine& kernel : written.graph.kernels()) {
    if (dialect.arena.bytes == 0 || kernel.name == dialect.arena.kernel)
      kernels.push_back(write_kernel(kernel, number, written.source, written.budget));
    ++number;
  }
  // Not every driver builds a program without a kernel.
  if (std::ranges::all_of(kernels, &TranslatedKernel::is_refused))
    written.source.write("\n__kernel void cs_nothing(int unused) {{}}\n");
  return {written.source.take(), build_flags(modules, link_flags, dialect), std::move(kernels),
          written.variables.take_block()};
}

ChainKernel translate_chain(std::span<const SpirvModule> modules, std::string_view link_flags,
                            const Dialect& dialect, const ChainRequest& request) {
  Dialect for_links = dialect;
  for_links.as_links = for_links.pointers_as_integers = true;
  Functions written{modules, for_links};
  std::vector<KernelCall> calls;
  for (const std::string& name : request.kernels) {
    const Routine& routine = *std::ranges::find(written.graph.kernels(), name, &KernelRoutine::name)->routine;
    calls.emplace_back(routine, written.source, written.budget);
  }
  ChainKernel chain = write_chain(calls, request, written.source);
  chain.source = written.source.take();
  chain.flags = build_flags(modules, link_flags, dialect);
  return chain;
}

}  // namespace capstan::spirv
