#include "census.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace capstan::stress {
namespace {

constexpr const char* threads_folder = "/proc/self/task";

/// NVIDIA's driver wakes this thread of its own in any process that has a context.
constexpr const char* nvidias_poller = "cuda-EvtHandlr";

std::size_t live_heap_bytes() {
  // A sanitizer has a heap of its own.
  if (void* const count = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes"))
    return reinterpret_cast<std::size_t (*)()>(count)();
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace

Census Census::take(const sim::Control* simulator) {
  Census census{.heap_bytes = live_heap_bytes()};
  census.threads =
      static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator{threads_folder}, {}));
  if (simulator != nullptr) {
    census.driver_objects = simulator->live_objects().total();
    census.driver_bytes = simulator->allocated_bytes();
  }
  return census;
}

Switches count_switches() {
  Switches switches;
  for (const auto& thread : std::filesystem::directory_iterator{threads_folder}) {
    const std::string id = thread.path().filename();
    if (id == std::to_string(gettid())) continue;
    std::string name;
    std::getline(std::ifstream{thread.path() / "comm"}, name);
    if (name == nvidias_poller) continue;
    std::uint64_t count = 0;
    bool is_running = false;
    std::ifstream status{thread.path() / "status"};
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:\tR")) is_running = true;
      if (line.find("voluntary_ctxt_switches:") != std::string::npos)
        count += std::stoull(line.substr(line.find(':') + 1));
    }
    switches[id] = is_running ? running : count;
  }
  return switches;
}

}  // namespace capstan::stress
