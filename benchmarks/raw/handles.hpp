#pragma once

#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace capstan::bench::raw {

/// Throws, naming the call, unless it succeeded.
inline void check(const char* call, cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error{std::string{call} + " returned " + std::to_string(code)};
}

/// Calls a function that returns an object and reports its code through its last parameter.
template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto object = function(arguments..., &code);
  check(call, code);
  return object;
}

template <auto release>
struct Releaser {
  void operator()(auto handle) const noexcept { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;

inline OwnedKernel make_kernel(const OwnedProgram& program, const char* name) {
  return OwnedKernel{create("clCreateKernel", clCreateKernel, program.get(), name)};
}

/// The events of one command.
struct Sync {
  cl_event after = nullptr;    ///< An event to wait for, if any.
  cl_event* signal = nullptr;  ///< Receives the command's event, if given. The caller must release it.

  [[nodiscard]] cl_uint wait_count() const { return after != nullptr ? 1 : 0; }
  [[nodiscard]] const cl_event* wait_list() const { return after != nullptr ? &after : nullptr; }
};

}  // namespace capstan::bench::raw
