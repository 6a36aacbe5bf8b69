#include "sycl/process.hpp"

#include "harness/case.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace capstan::bench {
namespace {

namespace fs = std::filesystem;

fs::path own_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

std::string first_that_exists(std::initializer_list<fs::path> paths) {
  for (const fs::path& path : paths) {
    if (fs::exists(path)) return path;
  }
  throw Unavailable{"there is no " + paths.begin()->lexically_normal().string()};
}

std::string find_adapter(Adapter adapter) {
  if (adapter == Adapter::stock) return first_that_exists({CAPSTAN_STOCK_UR_ADAPTER});
  const char* name = "libur_adapter_capstan.so";
  return first_that_exists({own_folder() / CAPSTAN_TO_LIBDIR / name, own_folder() / "../lib" / name});
}

std::vector<std::string> environment_with(const std::map<std::string_view, std::string>& settings) {
  std::vector<std::string> entries;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view entry = *each;
    if (!settings.contains(entry.substr(0, entry.find('=')))) entries.emplace_back(entry);
  }
  for (const auto& [name, value] : settings) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

void SyclProcess::start() {
  std::vector<std::string> arguments{first_that_exists({own_folder() / "capstan_sycl_sides"}),
                                     device_.name()};
  // With one adapter, the loader adds nothing to a call, so the stock one is named too.
  std::vector<std::string> environment =
      environment_with({{"UR_ADAPTERS_FORCE_LOAD", '"' + find_adapter(adapter_) + '"'},
                        {"SYCL_DEVICE_ALLOWLIST", ""},
                        {"CAPSTAN_DEVICE", "opencl:*"}});

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error{errno, std::generic_category(), "socketpair"};
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], sycl_channel::program_descriptor);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);  // Ours is for the report.
  const int code = posix_spawn(&child_, arguments.front().c_str(), &actions, nullptr,
                               pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (code != 0) {
    close(ends[0]);
    throw std::system_error{code, std::generic_category(), "cannot run " + arguments.front()};
  }
  socket_ = ends[0];

  try {
    const std::string platform = take_reply().text;
    if (platform.starts_with("Capstan") != (adapter_ == Adapter::capstan)) {
      throw std::runtime_error{"the SYCL program is on the wrong adapter, with the platform " + platform};
    }
  } catch (...) {
    stop();
    throw;
  }
}

int SyclProcess::stop() noexcept {
  int status = 0;
  if (socket_ < 0) return status;
  close(std::exchange(socket_, -1));
  waitpid(child_, &status, 0);
  return status;
}

sycl_channel::Reply SyclProcess::take_reply() {
  if (const auto reply = sycl_channel::receive<sycl_channel::Reply>(socket_)) {
    if (reply->has_failed) throw std::runtime_error{reply->text};
    return *reply;
  }
  const int status = stop();
  if (WIFSIGNALED(status))
    throw std::runtime_error{fmt::format("the SYCL program died of signal {}", WTERMSIG(status))};
  constexpr int missing_library = 127;
  if (WEXITSTATUS(status) == missing_library) throw Unavailable{"DPC++'s runtime is not installed"};
  throw std::runtime_error{fmt::format("the SYCL program exited with {}", WEXITSTATUS(status))};
}

sycl_channel::Reply SyclProcess::ask(const sycl_channel::Request& request) {
  if (socket_ < 0) start();
  sycl_channel::send(socket_, request);  // A failure shows as the lack of a reply.
  return take_reply();
}

void SyclProcess::drop_side() noexcept {
  if (socket_ < 0) return;
  const sycl_channel::Request drop{sycl_channel::Request::Verb::drop};
  if (!sycl_channel::send(socket_, drop) || !sycl_channel::receive<sycl_channel::Reply>(socket_)) stop();
}

}  // namespace capstan::bench
