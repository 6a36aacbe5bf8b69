#include "backends/level_zero/api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <type_traits>

namespace capstan::backend::level_zero {

// Headers that define this have all that we declare ourselves.
#ifdef ZE_API_VERSION_CURRENT_M
static_assert(in_order_flag == ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
#define CAPSTAN_CHECK(name, ...) static_assert(std::is_same_v<ze_result_t(__VA_ARGS__), decltype(::name)>);
CAPSTAN_LEVEL_ZERO_NEWER_FUNCTIONS(CAPSTAN_CHECK)
#undef CAPSTAN_CHECK
#endif

constinit Api api;

void load_api() {
  void* library = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const char* why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
    throw Error{Errc::not_found, fmt::format("{}; for an Intel GPU, install a loader such as libze1", why)};
  }
#define CAPSTAN_LOAD(name, ...) \
  api.name.function = reinterpret_cast<decltype(api.name.function)>(dlsym(library, #name));
#define CAPSTAN_LOAD_OLD(name) CAPSTAN_LOAD(name, )
  CAPSTAN_LEVEL_ZERO_FUNCTIONS(CAPSTAN_LOAD_OLD)
  CAPSTAN_LEVEL_ZERO_NEWER_FUNCTIONS(CAPSTAN_LOAD)
#undef CAPSTAN_LOAD_OLD
#undef CAPSTAN_LOAD
}

}  // namespace capstan::backend::level_zero
