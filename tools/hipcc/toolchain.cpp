#include "hipcc/toolchain.hpp"

#include "support/failure.hpp"
#include "support/libexec.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace capstan::hipcc {

Words join(std::initializer_list<Words> parts) {
  Words words;
  for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) tool::throw_errno("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::ofstream file{path, std::ios::binary};
  if (!file) tool::throw_errno("cannot write " + path.string());
  if (file << content << std::flush) return;
  const std::error_code reason{errno, std::generic_category()};
  if (std::filesystem::is_regular_file(path)) std::filesystem::remove(path);
  throw std::system_error{reason, "cannot write " + path.string()};
}

std::string header_folder() {
  return tool::find_part("capstan-hip", CAPSTAN_TO_INCLUDEDIR, "../include", "-DCAPSTAN_BUILD_HIP=ON");
}

Toolchain::Toolchain(bool is_verbose) : is_verbose_{is_verbose} {
  std::string name = std::filesystem::temp_directory_path() / "capstan-hipcc-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) tool::throw_errno("cannot make the folder " + name);
  folder_ = name;
}

Toolchain::~Toolchain() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Toolchain::temporary(std::string_view extension) {
  return folder_ / (std::to_string(++file_count_) + std::string{extension});
}

void Toolchain::clang(const Words& arguments) {
  if (!run(clang_tool, arguments, nullptr)) throw ToolFailed{};
}

const Words& Toolchain::hip_options() {
  if (!hip_options_.empty()) return hip_options_;
  std::string resources;
  if (!run(clang_tool, {"-print-resource-dir"}, &resources))
    throw tool::Failure{tool::status::failed, resources};
  resources.erase(resources.find_last_not_of('\n') + 1);
  // Clang's wrappers make <algorithm>, <complex> and <new> serve device code.
  hip_options_ = {"--offload=spirv64",
                  "-nogpulib",
                  "-nogpuinc",
                  "-fhip-new-launch-api",
                  "-std=gnu++17",
                  "-isystem",
                  header_folder(),
                  "-isystem",
                  resources + "/include/cuda_wrappers",
                  "-include",
                  "hip/detail/prelude.h"};
  return hip_options_;
}

std::optional<std::string> Toolchain::translate(const Words& arguments) {
  std::string log;
  if (run(translator, arguments, &log)) return std::nullopt;
  return log;
}

bool Toolchain::run(const Tool& tool, const Words& arguments, std::string* log) {
  const char* chosen = std::getenv(tool.variable);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  const tool::Command command{
      join({{chosen != nullptr && *chosen != '\0' ? chosen : tool.program}, arguments})};
  if (is_verbose_) {
    for (const std::string& word : command.arguments) std::cerr << ' ' << std::quoted(word);
    std::cerr << '\n';
  }

  const std::string log_path = temporary(".log");
  tool::Descriptor log_file;
  tool::Attachment attachment;
  if (log != nullptr) {
    log_file = tool::Descriptor{open(log_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
    if (log_file.get() < 0) tool::throw_errno("cannot write " + log_path);
    attachment.out = attachment.err = log_file.get();
  }

  pid_t child = 0;
  try {
    child = tool::spawn(command, attachment, signals_);
  } catch (const tool::Failure& failure) {
    throw tool::Failure{failure.status(), "cannot run " + command.arguments[0] +
                                              "; install Debian's package " + tool.package +
                                              ", or name the program in " + tool.variable};
  }
  int result = 0;
  int interruption = 0;
  while (waitpid(child, &result, WNOHANG) == 0) {
    const int signal = signals_.take().number;
    if (signal != SIGCHLD) kill(child, interruption = signal);
  }
  if (interruption != 0) throw tool::Interrupted{interruption};
  if (log != nullptr) {
    *log = read_file(log_path);
  } else if (WIFSIGNALED(result)) {
    throw tool::Failure{tool::status::failed,
                        command.arguments[0] + " died of " + tool::signal_name(WTERMSIG(result))};
  }
  return result == 0;
}

}  // namespace capstan::hipcc
