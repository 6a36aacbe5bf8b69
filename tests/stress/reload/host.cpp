// Usage: capstan_reload PLUGIN unloaded|kept
// Loads, uses and closes a plugin again and again, in a program that does not link Capstan itself.
#include "drivers/control.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

void require(bool condition, const char* expectation) {
  if (condition) return;
  std::fprintf(stderr, "expected %s\n", expectation);
  std::_Exit(EXIT_FAILURE);
}

void use_plugin(const char* path, unsigned value) {
  void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) std::fprintf(stderr, "%s\n", dlerror());  // NOLINT(concurrency-mt-unsafe)
  require(plugin != nullptr, "the plugin to load");
  const auto use = reinterpret_cast<unsigned (*)(unsigned)>(dlsym(plugin, "use_capstan"));
  require(use != nullptr && use(value) == 2 * value, "the right result");
  require(dlclose(plugin) == 0, "the plugin to close");
}

bool is_loaded(const char* path) {
  void* const plugin = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  return plugin != nullptr && dlclose(plugin) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "the arguments PLUGIN unloaded|kept");
  const char* const path = argv[1];
  const bool is_kept = std::string_view{argv[2]} == "kept";
  for (unsigned round = 1; round <= 40; ++round) {
    // The first round has a thread too: a thread-local object of the main thread would pin the library.
    if (round % 2 != 0) {
      std::thread{use_plugin, path, round}.join();
    } else {
      use_plugin(path, round);
    }
    require(is_loaded(path) == is_kept, is_kept ? "the plugin to be kept" : "the plugin to be unloaded");
  }
  if (const capstan::sim::Control* simulator = capstan::sim::Control::find())
    require(simulator->wait_until_live_objects(0, std::chrono::seconds{10}), "no driver object to be left");
}
