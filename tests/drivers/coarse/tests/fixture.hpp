#pragma once

#include "drivers/control.hpp"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

namespace capstan::sim::test {

/// A context over both simulated devices, with a queue on each. What the helpers make is released at the
/// end, when nothing may be left live and no violation untaken.
class Coarse : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  cl_command_queue make_queue(cl_device_id device, const cl_queue_properties* properties = nullptr);
  int* allocate(std::size_t count = 1);
  cl_program make_program(const char* source);
  cl_program own(cl_program program);
  cl_event own(cl_event event);
  cl_kernel kernel_of(cl_program program, const char* name);
  /// One of the kernels in `test_kernels`, with these pointers as its first arguments.
  cl_kernel make_kernel(const char* name, const std::vector<const void*>& pointers = {});
  cl_event make_gate() { return own(clCreateUserEvent(context, nullptr)); }

  cl_event marker(cl_command_queue on, const std::vector<cl_event>& waits = {});
  /// Launches one work-item.
  cl_int try_launch(cl_kernel kernel, cl_event* event_out = nullptr);
  cl_event launch(cl_kernel kernel);

  // These block, and return the status of the call.
  cl_int map(void* pointer, cl_map_flags flags, std::size_t count = 1);
  cl_int unmap(void* pointer);
  cl_int copy(void* to, const void* from, std::size_t size = sizeof(int));
  static cl_int wait(cl_event event) { return clWaitForEvents(1, &event); }

  int read(const int* pointer);
  void write(int* pointer, int value) { EXPECT_CL(copy(pointer, &value)); }
  static cl_int status_of(cl_event event);

  template <class T>
  T device_info(cl_device_info name, std::size_t device = 0) const {
    T value{};
    EXPECT_CL(clGetDeviceInfo(devices.at(device), name, sizeof value, &value, nullptr));
    return value;
  }

  /// Takes the violations, and expects just one, which contains `text`.
  void expect_violation(const std::string& text);

  Control* control = nullptr;
  cl_platform_id platform = nullptr;
  std::array<cl_device_id, 2> devices{};
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_command_queue other_queue = nullptr;

 private:
  std::vector<std::function<void()>> cleanups_;
};

extern const char* const test_kernels;

/// The argument of the kernel `store_through`.
struct Box {
  int* pointer;
  int value;
};

}  // namespace capstan::sim::test
