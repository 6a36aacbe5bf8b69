#include "stand_in_loader.hpp"

#include <dlfcn.h>

#include <cstdio>

namespace capstan::ur_test {
namespace {

Difference chosen = Difference::none;

template <class Function>
Function* find(const char* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(library, RTLD_LAZY | RTLD_LOCAL), name));
}

}  // namespace

ur_result_t ask_as_loader(Difference difference, const char* getter, ur_api_version_t version, void* table) {
  chosen = difference;
  // The adapter looks at where it returns to, so this must not be a tail call.
  const volatile ur_result_t result =
      find<ur_result_t(ur_api_version_t, void*)>(UR_ADAPTER, getter)(version, table);
  return result;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" ur_result_t urPrintFunction(ur_function_t function, char* text, size_t room, size_t* used) {
  constexpr ur_function_t victim = UR_FUNCTION_USM_POOL_SET_INFO_EXP;
  constexpr auto unused = static_cast<ur_function_t>(400);
  if (function == (chosen == Difference::one_more ? unused : victim) && chosen != Difference::none) {
    if (chosen != Difference::one_fewer) {
      std::snprintf(text, room, "UR_FUNCTION_OF_ANOTHER_RELEASE");
      return UR_RESULT_SUCCESS;
    }
    function = unused;
  }
  static auto* const print = find<decltype(urPrintFunction)>(UR_LOADER, "urPrintFunction");
  return print(function, text, room, used);
}

}  // namespace capstan::ur_test
