#include "backends/opencl/api.hpp"

#include <capstan/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace capstan::backend::opencl {
namespace {

struct KnownCode {
  cl_int code;
  const char* name;
  Errc portable;
};

#define CAPSTAN_CODE(code, portable) \
  KnownCode { code, #code, Errc::portable }
constexpr std::array known_codes{
    CAPSTAN_CODE(CL_DEVICE_NOT_FOUND, not_found),
    CAPSTAN_CODE(CL_DEVICE_NOT_AVAILABLE, device_lost),
    CAPSTAN_CODE(CL_COMPILER_NOT_AVAILABLE, unsupported),
    CAPSTAN_CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE, out_of_memory),
    CAPSTAN_CODE(CL_OUT_OF_RESOURCES, driver_error),
    CAPSTAN_CODE(CL_OUT_OF_HOST_MEMORY, out_of_memory),
    CAPSTAN_CODE(CL_PROFILING_INFO_NOT_AVAILABLE, unsupported_query),
    CAPSTAN_CODE(CL_MEM_COPY_OVERLAP, invalid_argument),
    CAPSTAN_CODE(CL_BUILD_PROGRAM_FAILURE, build_failed),
    CAPSTAN_CODE(CL_MAP_FAILURE, driver_error),
    CAPSTAN_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, execution_failed),
    CAPSTAN_CODE(CL_COMPILE_PROGRAM_FAILURE, build_failed),
    CAPSTAN_CODE(CL_LINK_PROGRAM_FAILURE, build_failed),
    CAPSTAN_CODE(CL_DEVICE_PARTITION_FAILED, unsupported),
    CAPSTAN_CODE(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, unsupported_query),
    CAPSTAN_CODE(CL_INVALID_VALUE, driver_error),
    CAPSTAN_CODE(CL_INVALID_PLATFORM, driver_error),
    CAPSTAN_CODE(CL_INVALID_DEVICE, driver_error),
    CAPSTAN_CODE(CL_INVALID_CONTEXT, driver_error),
    CAPSTAN_CODE(CL_INVALID_QUEUE_PROPERTIES, unsupported),
    CAPSTAN_CODE(CL_INVALID_COMMAND_QUEUE, driver_error),
    CAPSTAN_CODE(CL_INVALID_MEM_OBJECT, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_BINARY, invalid_program),
    CAPSTAN_CODE(CL_INVALID_BUILD_OPTIONS, build_failed),
    CAPSTAN_CODE(CL_INVALID_PROGRAM, driver_error),
    CAPSTAN_CODE(CL_INVALID_PROGRAM_EXECUTABLE, driver_error),
    CAPSTAN_CODE(CL_INVALID_KERNEL_NAME, not_found),
    CAPSTAN_CODE(CL_INVALID_KERNEL, driver_error),
    CAPSTAN_CODE(CL_INVALID_ARG_INDEX, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_ARG_VALUE, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_ARG_SIZE, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_KERNEL_ARGS, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_WORK_DIMENSION, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_WORK_GROUP_SIZE, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_WORK_ITEM_SIZE, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_GLOBAL_OFFSET, out_of_range),
    CAPSTAN_CODE(CL_INVALID_EVENT_WAIT_LIST, driver_error),
    CAPSTAN_CODE(CL_INVALID_EVENT, driver_error),
    CAPSTAN_CODE(CL_INVALID_OPERATION, driver_error),
    CAPSTAN_CODE(CL_INVALID_BUFFER_SIZE, out_of_memory),
    CAPSTAN_CODE(CL_INVALID_GLOBAL_WORK_SIZE, out_of_range),
    CAPSTAN_CODE(CL_INVALID_DEVICE_PARTITION_COUNT, invalid_argument),
    CAPSTAN_CODE(CL_INVALID_SPEC_ID, invalid_argument),
    CAPSTAN_CODE(CL_PLATFORM_NOT_FOUND_KHR, not_found),
};
#undef CAPSTAN_CODE

const KnownCode* find_code(cl_int code) {
  const auto* found = std::ranges::find(known_codes, code, &KnownCode::code);
  return found != known_codes.end() ? found : nullptr;
}

}  // namespace

std::string code_name(cl_int code) {
  const KnownCode* known = find_code(code);
  return known != nullptr ? known->name : fmt::format("error {}", code);
}

Error to_error(const char* call, cl_int code) {
  const KnownCode* known = find_code(code);
  return Error{known != nullptr ? known->portable : Errc::driver_error,
               fmt::format("{} failed with {}", call, code_name(code)), code};
}

void fail(const char* call, cl_int code) { throw to_error(call, code); }

void fail_missing(const char* call) {
  throw Error{Errc::unsupported,
              fmt::format("the OpenCL loader or driver lacks {}; install a newer one", call)};
}

}  // namespace capstan::backend::opencl
