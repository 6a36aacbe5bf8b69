#include "hipcc/device_code.hpp"
#include "hipcc/options.hpp"
#include "hipcc/toolchain.hpp"
#include "support/failure.hpp"
#include "support/libexec.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

namespace capstan::hipcc {
namespace {

constexpr const char* help_text = R"(Usage: capstan-hipcc [OPTION...] FILE...
Compiles HIP for any Capstan device that takes SPIR-V, and links it with Capstan's HIP runtime.

Files ending in .hip, .cu, .cpp, .cc and .cxx are HIP, .c files are C, and the rest go to the linker.

  -o FILE            the output
  -c                 make objects, and do not link
  --genco            make a code object for hipModuleLoad
  -x LANGUAGE        take the files that follow as hip, c++ or c, or by their names with none
  -O0 ... -O3, -g    for host code; device code is always optimised
  -Xarch_host OPTION, -Xarch_device OPTION
                     give an option to one side only
  -v                 show the commands that are run
  --help, --version

Other options go to clang, such as -D, -I, -std= (default: gnu++17), -W, -MD, -L, -l and -shared.
CAPSTAN_HIPCC_CLANG and CAPSTAN_HIPCC_LLVM_SPIRV name the tools (default: clang++-15 and llvm-spirv-15).
)";

bool is_source(const Input& input) { return !input.language.empty(); }

/// The output of a source, by default in the current folder.
std::string output_for(const Options& options, const Input& source, const char* extension) {
  if (!options.output.empty()) return options.output;
  return std::filesystem::path{source.text}.filename().replace_extension(extension);
}

/// The options for a dependency file, with the defaults that clang would have if it wrote `target` itself.
Words dependency_options(const Options& options, const std::filesystem::path& target) {
  Words words = options.dependencies;
  const auto has = [&](std::string_view prefix) {
    return std::ranges::any_of(options.dependencies,
                               [&](const std::string& word) { return word.starts_with(prefix); });
  };
  if (!has("-MD") && !has("-MMD")) return words;
  if (!has("-MF")) words.insert(words.end(), {"-MF", std::filesystem::path{target}.replace_extension(".d")});
  if (!has("-MT") && !has("-MQ")) words.insert(words.end(), {"-MQ", target});
  return words;
}

/// Runs clang on the host's side of a source. `action` says what to make, and where.
void compile(Toolchain& tools, const Options& options, const Input& source, const Words& action) {
  Words language;
  if (source.language == "hip") language = join({tools.hip_options(), {"--cuda-host-only"}});
  if (source.language == "hip" && options.goal != Goal::host_only) {
    const std::string fat_binary = tools.temporary(".hipfb");
    write_file(fat_binary, compile_device_code(tools, source.text, join({options.both, options.device})));
    language = join({language, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", fat_binary}});
  }
  Words common = options.both;
  if (source.language == "c")
    std::erase_if(common, [](const std::string& word) {
      return word.starts_with("-std=") && word.find("++") != std::string::npos;
    });
  if (source.language != "hip") language = {"-isystem", header_folder()};
  tools.clang(join({language, common, options.host, action, {"-x", source.language, source.text}}));
}

void link(Toolchain& tools, const Options& options) {
  const std::filesystem::path library =
      tool::find_part("libcapstan_hip.so", CAPSTAN_TO_LIBDIR, "../lib", "-DCAPSTAN_BUILD_HIP=ON");
  Words words;
  for (const Input& input : options.inputs) {
    words.push_back(is_source(input) ? tools.temporary(".o") : input.text);
    if (!is_source(input)) continue;
    compile(
        tools, options, input,
        join({{"-c", "-o", words.back()}, dependency_options(options, output_for(options, input, ".o"))}));
  }
  tools.clang(join({{"-Qunused-arguments"},
                    options.both,
                    options.host,
                    words,
                    {library, "-Xlinker", "-rpath", "-Xlinker", library.parent_path(), "-pthread", "-o",
                     options.output.empty() ? "a.out" : options.output}}));
}

void compile_alone(Toolchain& tools, const Options& options, const Input& source) {
  if (options.goal == Goal::host_only) {
    const Words output = options.output.empty() ? Words{} : Words{"-o", options.output};
    compile(tools, options, source, join({{options.stop}, options.dependencies, output}));
  } else if (options.goal == Goal::code_object) {
    const std::string output = output_for(options, source, ".co");
    write_file(output, compile_device_code(
                           tools, source.text,
                           join({options.both, options.device, dependency_options(options, output)})));
  } else {
    const std::string output = output_for(options, source, options.stop == "-S" ? ".s" : ".o");
    compile(tools, options, source,
            join({{options.stop, "-o", output}, dependency_options(options, output)}));
  }
}

void check_files(const Options& options) {
  const auto refuse_usage = [](const std::string& message) {
    throw tool::Failure{tool::status::usage, message};
  };
  if (!options.has_files) refuse_usage("there are no input files; see --help");
  for (const Input& input : options.inputs) {
    std::error_code ignored;
    if (is_source(input) && std::filesystem::equivalent(input.text, options.output, ignored)) {
      refuse_usage("the output '" + options.output + "' would overwrite its source");
    }
  }
  if (options.goal == Goal::program) return;
  const auto sources = std::ranges::count_if(options.inputs, is_source);
  if (sources == 0)
    refuse_usage(options.stop + " needs a source; for a file with another ending, put -x hip before it");
  if (sources > 1 && !options.output.empty())
    refuse_usage("with " + options.stop + ", -o takes only one source");
}

void run(const Options& options) {
  if (options.goal == Goal::help) {
    std::cout << help_text;
    return;
  }
  Toolchain tools{options.is_verbose};
  if (options.goal == Goal::version) {
    std::cout << "capstan-hipcc " CAPSTAN_VERSION "\n" << std::flush;
    return tools.clang({"--version"});
  }
  check_files(options);
  if (options.goal == Goal::program) return link(tools, options);
  for (const Input& input : options.inputs) {
    if (is_source(input)) compile_alone(tools, options, input);
  }
}

}  // namespace
}  // namespace capstan::hipcc

int main(int argc, char** argv) {
  namespace tool = capstan::tool;
  try {
    capstan::hipcc::run(capstan::hipcc::parse_options({argv + 1, argv + argc}));
    return tool::status::success;
  } catch (const capstan::hipcc::ToolFailed&) {
    return tool::status::failed;
  } catch (const tool::Interrupted& interrupted) {
    static_cast<void>(std::raise(interrupted.signal));
    return tool::status::signalled + interrupted.signal;
  } catch (const std::exception& error) {
    std::cerr << "capstan-hipcc: error: " << error.what() << '\n';
    const auto* failure = dynamic_cast<const tool::Failure*>(&error);
    return failure != nullptr ? failure->status() : tool::status::failed;
  }
}
