#pragma once

#include "backends/opencl/api.hpp"

namespace capstan::backend::opencl {

/// Throws an error that came from `queue` or its work, as `Errc::device_lost` if the device is gone. OpenCL
/// has no code for that, so the sign is a queue that refuses even an empty marker.
[[noreturn, gnu::cold]] inline void fail_on(cl_command_queue queue, const Error& error) {
  const bool is_callers_fault = error.code() == Errc::invalid_argument || error.code() == Errc::out_of_range;
  if (queue != nullptr && !is_callers_fault) {
    const cl_int code = api.clEnqueueMarkerWithWaitList.unchecked(queue, 0U, nullptr, nullptr);
    if (code != CL_SUCCESS && code != CL_OUT_OF_HOST_MEMORY) {
      throw Error{Errc::device_lost, std::string{"the device is lost: "} + error.what(), error.driver_code()};
    }
  }
  throw Error{error};
}

/// Calls an entry point that takes `queue` first and returns an error code.
template <class Function, class... Arguments>
void call_on(cl_command_queue queue, const Entry<Function>& entry, Arguments... arguments) {
  const cl_int code = entry.unchecked(queue, arguments...);
  if (code != CL_SUCCESS) fail_on(queue, to_error(entry.name, code));
}

}  // namespace capstan::backend::opencl
