#include "hipcc/options.hpp"

#include "support/failure.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string_view>

namespace capstan::hipcc {
namespace {

using Names = std::initializer_list<std::string_view>;

[[noreturn]] void refuse_usage(const std::string& message) {
  throw tool::Failure{tool::status::usage, message};
}

bool is_any(std::string_view word, Names names) { return std::ranges::find(names, word) != names.end(); }

bool starts_with_any(std::string_view word, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

bool takes_value(std::string_view option) {
  return is_any(option,
                {"-o",       "-x",  "-D",  "-U",       "-I",       "-L",       "-l",          "-u",
                 "-z",       "-T",  "-B",  "-include", "-imacros", "-isystem", "-iquote",     "-idirafter",
                 "-MF",      "-MT", "-MQ", "-Xlinker", "-Xclang",  "-mllvm",   "-Xarch_host", "-Xarch_device",
                 "--sysroot"});
}

/// The words of a response file, with quotes and backslashes as compilers take them.
std::vector<std::string> read_words(const std::string& path) {
  std::ifstream file{path};
  if (!file) refuse_usage("cannot read the response file '" + path + "'");
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (char letter = '\0'; file.get(letter);) {
    if (quote == '\0' && std::string_view{" \t\r\n"}.find(letter) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote != '\0' ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != '\0' ? '\0' : letter;
    } else if (letter != '\\' || file.get(letter)) {
      words.back() += letter;
    }
  }
  return words;
}

class Parser {
 public:
  void add_file(const std::string& path) {
    if (path == "-") refuse_usage("a source is read twice, so it cannot come from the standard input");
    const std::string extension = std::filesystem::path{path}.extension();
    std::string language = language_;
    if (language.empty() && is_any(extension, {".hip", ".cu", ".cpp", ".cc", ".cxx", ".C"})) language = "hip";
    if (language.empty() && extension == ".c") language = "c";
    options.inputs.push_back({path, language});
    options.has_files = true;
  }

  /// `words` is the option and, if it has one apart, its value.
  void add_option(const std::vector<std::string>& words) {
    const std::string& name = words.front();
    const auto value = [&] { return words.size() > 1 ? words.back() : name.substr(2); };
    const auto add_to = [&](std::vector<std::string>& list) {
      list.insert(list.end(), words.begin(), words.end());
    };

    if (set_goal(name) || is_ignored(name)) return;
    if (name == "-v") {
      options.is_verbose = true;
    } else if (is_any(name, {"-fgpu-rdc", "-rdc=true", "-dc"})) {
      refuse_usage("relocatable device code (" + name +
                   ") is not supported; define the device functions that "
                   "several files call in a header");
    } else if (name.starts_with("-o")) {
      options.output = value();
    } else if (name.starts_with("-x")) {
      language_ = value() == "none" ? "" : is_any(value(), {"cu", "cuda"}) ? "hip" : value();
    } else if (name == "-Xarch_host" || name == "-Xarch_device") {
      (name == "-Xarch_host" ? options.host : options.device).push_back(value());
    } else if (name == "-fgpu-default-stream=per-thread") {
      options.both.emplace_back("-DHIP_API_PER_THREAD_DEFAULT_STREAM");
    } else if (name.starts_with("-M")) {
      add_to(options.dependencies);
    } else if (is_for_linker(name)) {
      for (const std::string& word : words) options.inputs.push_back({word});
    } else {
      add_to(is_for_host(name) ? options.host : options.both);
    }
  }

  Options options;

 private:
  bool set_goal(const std::string& name) {
    Goal goal = Goal::program;
    if (is_any(name, {"-c", "-S"})) goal = Goal::objects;
    if (name == "--genco") goal = Goal::code_object;
    if (is_any(name, {"-E", "-M", "-MM", "-fsyntax-only"})) goal = Goal::host_only;
    if (is_any(name, {"-h", "--help"})) goal = Goal::help;
    if (name == "--version") goal = Goal::version;
    if (goal > options.goal) {
      options.goal = goal;
      options.stop = name;
    }
    return goal != Goal::program;
  }

  /// SPIR-V serves every architecture.
  static bool is_ignored(std::string_view name) {
    return starts_with_any(name, {"--offload-arch=", "--amdgpu-target="}) ||
           is_any(name, {"--hip-link", "-fno-gpu-rdc", "-munsafe-fp-atomics", "-lamdhip64"});
  }

  static bool is_for_linker(std::string_view name) {
    return starts_with_any(name, {"-l", "-L", "-Wl,", "-static", "-fuse-ld="}) ||
           is_any(name, {"-Xlinker", "-shared", "-rdynamic", "-pie", "-no-pie", "-s", "-u", "-z", "-T"});
  }

  /// What decides the machine code. Device code has its own settings.
  static bool is_for_host(std::string_view name) {
    return starts_with_any(
        name, {"-O", "-g", "-m", "-Wa,", "-fsanitize", "-fno-sanitize", "-fstack-", "-fcf-protection",
               "-flto", "-fprofile", "-fcoverage", "--coverage", "-pg", "-fopenmp", "-fvisibility"});
  }

  std::string language_;
};

}  // namespace

Options parse_options(std::vector<std::string> arguments) {
  for (std::string& argument : std::exchange(arguments, {})) {
    if (argument.starts_with('@')) {
      std::ranges::move(read_words(argument.substr(1)), std::back_inserter(arguments));
    } else {
      arguments.push_back(std::move(argument));
    }
  }

  Parser parser;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (!word->starts_with('-') || *word == "-") {
      parser.add_file(*word);
    } else if (!takes_value(*word)) {
      parser.add_option({*word});
    } else if (word + 1 == arguments.end()) {
      refuse_usage(*word + " needs a value");
    } else {
      parser.add_option({word[0], word[1]});
      ++word;
    }
  }
  return std::move(parser.options);
}

}  // namespace capstan::hipcc
