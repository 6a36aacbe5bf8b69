#pragma once

#include "drivers/common/protocol.hpp"

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace capstan::sim::device {

/// Throws std::runtime_error, naming `call`, unless `status` is success.
void check(cl_int status, const char* call);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls a function that makes an object and takes an error pointer last.
template <class Handle, class Create, class... Arguments>
Owned<Handle> create(const char* call, cl_int (*release)(Handle), Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> object(function(arguments..., &status), release);
  check(status, call);
  return object;
}

template <class T, class Query, class... Arguments>
T query(Query function, Arguments... arguments) {
  T value{};
  check(function(arguments..., sizeof value, &value, nullptr), "a query");
  return value;
}

template <class Query, class... Arguments>
std::string query_text(Query function, Arguments... arguments) {
  std::size_t size = 0;
  if (function(arguments..., std::size_t{0}, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::string text(size, '\0');
  check(function(arguments..., size, text.data(), nullptr), "a query");
  text.pop_back();
  return text;
}

/// An executor, set up to run kernels on one thread.
class Runtime {
 public:
  /// Changes the environment, so it must come before any other thread.
  explicit Runtime(Executor executor);

  Owned<cl_program> from_source(const std::string& source) const;
  Owned<cl_program> from_binary(std::string_view binary) const;
  Owned<cl_program> from_spirv(std::string_view spirv) const;
  static Owned<cl_kernel> kernel(cl_program program, const std::string& name);

  Executor executor() const { return executor_; }
  cl_context context() const { return context_.get(); }
  cl_device_id device() const { return device_; }
  cl_command_queue queue() const { return queue_.get(); }

 private:
  Executor executor_;
  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace capstan::sim::device
