#include "backends/level_zero/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace capstan::backend::level_zero {
namespace {

struct KnownCode {
  ze_result_t code;
  const char* name;
  Errc portable;
};

#define CAPSTAN_CODE(code, portable) \
  KnownCode { code, #code, Errc::portable }
constexpr std::array known_codes{
    CAPSTAN_CODE(ZE_RESULT_NOT_READY, not_ready),
    CAPSTAN_CODE(ZE_RESULT_ERROR_DEVICE_LOST, device_lost),
    CAPSTAN_CODE(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, out_of_memory),
    CAPSTAN_CODE(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, out_of_memory),
    CAPSTAN_CODE(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, build_failed),
    CAPSTAN_CODE(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, build_failed),
    CAPSTAN_CODE(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET, device_lost),
    CAPSTAN_CODE(ZE_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_NOT_AVAILABLE, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, unsupported),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNINITIALIZED, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNSUPPORTED_VERSION, unsupported),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, unsupported),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_ARGUMENT, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_NULL_POINTER, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_SIZE, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, out_of_range),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_ENUMERATION, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, unsupported),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, invalid_program),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, not_found),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, build_failed),
    CAPSTAN_CODE(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, driver_error),
    CAPSTAN_CODE(ZE_RESULT_ERROR_OVERLAPPING_REGIONS, invalid_argument),
    CAPSTAN_CODE(ZE_RESULT_ERROR_UNKNOWN, driver_error),
};
#undef CAPSTAN_CODE

}  // namespace

Error to_error(const char* call, ze_result_t code) {
  const auto* known = std::ranges::find(known_codes, code, &KnownCode::code);
  if (known != known_codes.end()) {
    return Error{known->portable, fmt::format("{} failed with {}", call, known->name), code};
  }
  return Error{Errc::driver_error,
               fmt::format("{} failed with error {:#x}", call, static_cast<unsigned>(code)), code};
}

void fail(const char* call, ze_result_t code) { throw to_error(call, code); }

void fail_missing(const char* call) {
  throw Error{Errc::unsupported, fmt::format("the Level Zero loader lacks {}; install a newer one", call)};
}

}  // namespace capstan::backend::level_zero
