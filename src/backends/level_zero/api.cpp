#include "backends/level_zero/api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace capstan::backend::level_zero {

constinit Api api;

void load_api() {
  void* library = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const char* why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
    throw Error{Errc::not_found, fmt::format("{}; for an Intel GPU, install a loader such as libze1", why)};
  }
#define CAPSTAN_LOAD(name) \
  api.name.function = reinterpret_cast<decltype(api.name.function)>(dlsym(library, #name));
  CAPSTAN_LEVEL_ZERO_FUNCTIONS(CAPSTAN_LOAD)
  CAPSTAN_LOAD(zeCommandListHostSynchronize)
#undef CAPSTAN_LOAD
}

}  // namespace capstan::backend::level_zero
