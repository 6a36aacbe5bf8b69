#include "backends/environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

namespace capstan::backend {

std::string compiler_environment() {
  constexpr std::array<std::string_view, 6> prefixes{"POCL_", "CL_CONFIG_", "IGC_",
                                                     "NEO",   "AMD_OCL_",   "RUSTICL_"};
  std::set<std::string_view> found;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable{*entry};
    if (std::ranges::any_of(prefixes,
                            [&](std::string_view prefix) { return variable.starts_with(prefix); })) {
      found.insert(variable);
    }
  }
  return fmt::to_string(fmt::join(found, "\n"));
}

}  // namespace capstan::backend
