#include "loader.hpp"

#include <dlfcn.h>
#include <ur_api.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <memory>
#include <string_view>

namespace capstan::ur {
namespace {

/// Above the number of any function.
constexpr std::size_t function_limit = 512;

constexpr std::string_view no_function = "unknown enumerator";
constexpr std::string_view hidden_launch = "UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_EXP";

/// What Intel's build of the release has beyond its headers. Only the launch lies in a table that we fill.
constexpr std::array hidden_functions{hidden_launch,
                                      std::string_view{"UR_FUNCTION_DEVICE_GET_KERNEL_DISPATCH_MODE_EXP"},
                                      std::string_view{"UR_FUNCTION_DEVICE_GET_CLUSTER_DISPATCH_CONFIG_EXP"},
                                      std::string_view{"UR_FUNCTION_DEVICE_GET_QUANTUM_DISPATCH_SIZES_EXP"}};

constexpr auto declared_functions = [] {
  std::array<std::string_view, function_limit> names{};
  names.fill(no_function);
#define CAPSTAN_UR_FUNCTION(name) names.at(name) = #name;
#include <ur_functions.inc>
#undef CAPSTAN_UR_FUNCTION
  return names;
}();

using PrintFunction = ur_result_t(ur_function_t, char*, std::size_t, std::size_t*);

std::optional<LoaderLayout> compare(void* loader) {
  auto* const print = reinterpret_cast<PrintFunction*>(dlsym(loader, "urPrintFunction"));
  if (print == nullptr) return std::nullopt;
  LoaderLayout layout;
  for (std::size_t number = 0; number < function_limit; ++number) {
    std::array<char, 128> text{};
    print(static_cast<ur_function_t>(number), text.data(), text.size() - 1, nullptr);
    const std::string_view name = text.data();
    if (name == declared_functions[number]) continue;
    if (declared_functions[number] != no_function || std::ranges::count(hidden_functions, name) == 0)
      return std::nullopt;
    if (name == hidden_launch) layout.has_hidden_launch = true;
  }
  return layout;
}

}  // namespace

std::optional<LoaderLayout> identify_loader(const void* caller) noexcept {
  Dl_info place{};
  const bool is_known = dladdr(caller, &place) != 0 && place.dli_fname != nullptr;
  const auto close = [](void* library) { dlclose(library); };
  const std::unique_ptr<void, decltype(close)> loader{
      is_known ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr};
  const std::optional<LoaderLayout> layout = loader != nullptr ? compare(loader.get()) : std::nullopt;

  static constinit std::atomic<bool> has_said{false};
  if (!layout && !has_said.exchange(true)) {
    std::fprintf(
        stderr,
        "capstan: the Unified Runtime adapter was built for another release of DPC++ than that of %s, "
        "and offers no devices. Use DPC++ 2025.3.\n",
        is_known ? place.dli_fname : "the loader");
  }
  return layout;
}

}  // namespace capstan::ur
