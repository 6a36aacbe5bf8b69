#include "hipcc/device_code.hpp"

#include "frontends/hip/code_object.hpp"
#include "hipcc/spirv/passes.hpp"
#include "support/failure.hpp"

#include <sstream>

namespace capstan::hipcc {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class Edit>
std::string edit_lines(const std::string& text, Edit edit) {
  std::string edited;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    edit(line);
    edited += line + '\n';
  }
  return edited;
}

/// Runs clang on LLVM's text, and gives the file that it made.
std::string process(Toolchain& tools, const std::string& text, const Words& options) {
  const std::string input = tools.temporary(".ll");
  std::string output = tools.temporary(".out");
  write_file(input, text);
  tools.clang(
      join({{"--target=spirv64", "-emit-llvm", "-Xclang", "-no-opaque-pointers", "-w", input, "-o", output},
            options}));
  return output;
}

/// Besides speed, this lets Capstan prove which memory a kernel reaches.
std::string optimise(Toolchain& tools, const std::string& text) {
  // Told of no native integers, LLVM makes up types such as i3, which SPIR-V lacks. So does a loop's closed
  // form.
  const std::string native = edit_lines(text, [](std::string& line) {
    if (line.starts_with("target datalayout") && !contains(line, "-n8"))
      line.insert(line.size() - 1, "-n8:16:32:64");
  });
  return read_file(process(tools, native,
                           {"-S", "-O2", "-fno-builtin", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm",
                            "-replexitval=never", "-mllvm", "-inline-threshold=2000"}));
}

/// Takes out what the translator cannot take: the lists of symbols to keep, and `extern __shared__` arrays'
/// length of 0. Definitions of types keep theirs, since there it would change a layout.
void make_translatable(std::string& line) {
  if (line.starts_with("@llvm.compiler.used ") || line.starts_with("@llvm.used ")) line.clear();
  if (line.starts_with('%')) return;
  const std::size_t end = line.starts_with('@') ? line.find(" c\"") : std::string::npos;  // A string's text.
  for (std::size_t at = 0; (at = line.find("[0 x ", at)) < end;) line[++at] = '1';
}

[[noreturn]] void refuse_untranslatable(const std::string& log) {
  if (contains(log, "function_pointers") || contains(log, "function pointer")) {
    refuse("function pointers and virtual functions are not supported in device code");
  }
  if (contains(log, "inline_assembly")) refuse("inline assembly is not supported in device code");
  if (contains(log, "variable_length_array"))
    refuse("alloca and arrays of variable length are not supported in device code");
  refuse("the device code has no form in SPIR-V: " + log.substr(0, log.find('\n')));
}

hip::CodeObject translate(Toolchain& tools, const std::string& text) {
  const std::string bitcode =
      process(tools, edit_lines(text, make_translatable), {"-c", "-Xclang", "-disable-llvm-passes"});
  const std::string module = tools.temporary(".spv");
  if (const std::optional<std::string> log =
          tools.translate({"--spirv-max-version=1.2", "--spirv-ext=-all,+SPV_INTEL_long_constant_composite",
                           bitcode, "-o", module})) {
    refuse_untranslatable(*log);
  }

  const std::string bytes = read_file(module);
  Draft draft{std::as_bytes(std::span{bytes})};
  settle_calls(draft);
  lower_printf(draft);
  settle_blocks(draft);
  hip::CodeObject code;
  code.variables = lower_variables(draft);
  if (!draft.routines.empty()) code.spirv = draft.write();
  return code;
}

hip::CodeObject build(Toolchain& tools, const std::string& text) {
  if (!contains(text, " spir_kernel ") && !contains(text, "addrspace(1)")) return {};
  const std::string optimised = optimise(tools, text);
  try {
    return translate(tools, optimised);
  } catch (const tool::Failure& failure) {
    if (failure.status() != tool::status::failed) throw;
    // The optimiser can still make what SPIR-V lacks. The driver's own does without that limit.
    return translate(tools, read_file(process(tools, text, {"-S", "-O0"})));
  }
}

}  // namespace

std::string compile_device_code(Toolchain& tools, const std::string& source, const Words& options) {
  // With errno, the math built-ins behind <cmath> become calls, which the headers define.
  const std::string text = tools.temporary(".ll");
  tools.clang(join({tools.hip_options(),
                    options,
                    {"--cuda-device-only", "-emit-llvm", "-S", "-O2", "-Xclang", "-disable-llvm-passes",
                     "-Xclang", "-disable-lifetime-markers", "-fno-builtin", "-fmath-errno",
                     "-fno-jump-tables", "-U_FORTIFY_SOURCE", "-x", "hip", source, "-o", text}}));
  try {
    return hip::write_code_object(build(tools, read_file(text)));
  } catch (const tool::Failure& failure) {
    if (failure.status() != tool::status::failed) throw;
    refuse(source + ": " + failure.what());
  }
}

}  // namespace capstan::hipcc
