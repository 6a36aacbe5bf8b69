#include "drivers/coarse/tests/fixture.hpp"

namespace capstan::sim::test {

const char* const test_kernels = R"(
  typedef struct { ulong pointer; int value; } Box;
  kernel void increment(global int* data) { data[get_global_id(0)] += 1; }
  kernel void store_through(Box box) { *(global int*)box.pointer = box.value; }
  kernel void spin(volatile global int* flag) { while (*flag == 0) {} }
  kernel void reverse(global int* data, local int* scratch, int add) {
    scratch[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)] + add;
  })";

void Coarse::SetUp() {
  ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
  control = Control::find();
  ASSERT_NE(control, nullptr) << "run this through ctest, which selects the simulated driver";
  ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 2, devices.data(), nullptr), CL_SUCCESS);
  context = clCreateContext(nullptr, 2, devices.data(), nullptr, nullptr, nullptr);
  cleanups_.emplace_back([this] { EXPECT_CL(clReleaseContext(context)); });
  queue = make_queue(devices[0]);
  other_queue = make_queue(devices[1]);
}

void Coarse::TearDown() {
  if (control == nullptr) return;
  control->clear_failures();
  control->restore_device();
  clFinish(queue);
  clFinish(other_queue);
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  EXPECT_EQ(control->take_violations(), std::vector<std::string>());
  EXPECT_EQ(control->live_objects().describe(), "nothing");
}

cl_command_queue Coarse::make_queue(cl_device_id device, const cl_queue_properties* properties) {
  cl_command_queue made = clCreateCommandQueueWithProperties(context, device, properties, nullptr);
  cleanups_.emplace_back([made] { EXPECT_CL(clReleaseCommandQueue(made)); });
  return made;
}

int* Coarse::allocate(std::size_t count) {
  void* pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, count * sizeof(int), 0);
  cleanups_.emplace_back([this, pointer] { clSVMFree(context, pointer); });
  return static_cast<int*>(pointer);
}

cl_program Coarse::make_program(const char* source) {
  return own(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
}

cl_program Coarse::own(cl_program program) {
  cleanups_.emplace_back([program] { EXPECT_CL(clReleaseProgram(program)); });
  return program;
}

cl_event Coarse::own(cl_event event) {
  cleanups_.emplace_back([event] { EXPECT_CL(clReleaseEvent(event)); });
  return event;
}

cl_kernel Coarse::kernel_of(cl_program program, const char* name) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  cleanups_.emplace_back([kernel] { EXPECT_CL(clReleaseKernel(kernel)); });
  return kernel;
}

cl_kernel Coarse::make_kernel(const char* name, const std::vector<const void*>& pointers) {
  cl_program program = make_program(test_kernels);
  EXPECT_CL(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  cl_kernel kernel = kernel_of(program, name);
  for (cl_uint i = 0; i < pointers.size(); ++i) EXPECT_CL(clSetKernelArgSVMPointer(kernel, i, pointers[i]));
  return kernel;
}

cl_event Coarse::marker(cl_command_queue on, const std::vector<cl_event>& waits) {
  cl_event event = nullptr;
  EXPECT_CL(clEnqueueMarkerWithWaitList(on, static_cast<cl_uint>(waits.size()), waits.data(), &event));
  return own(event);
}

cl_int Coarse::try_launch(cl_kernel kernel, cl_event* event_out) {
  const std::size_t one = 1;
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, event_out);
}

cl_event Coarse::launch(cl_kernel kernel) {
  cl_event event = nullptr;
  EXPECT_CL(try_launch(kernel, &event));
  return own(event);
}

cl_int Coarse::map(void* pointer, cl_map_flags flags, std::size_t count) {
  return clEnqueueSVMMap(queue, CL_TRUE, flags, pointer, count * sizeof(int), 0, nullptr, nullptr);
}

cl_int Coarse::unmap(void* pointer) {
  cl_event event = nullptr;
  EXPECT_CL(clEnqueueSVMUnmap(queue, pointer, 0, nullptr, &event));
  return wait(own(event));
}

cl_int Coarse::copy(void* to, const void* from, std::size_t size) {
  return clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, nullptr, nullptr);
}

int Coarse::read(const int* pointer) {
  int value = -1;
  EXPECT_CL(copy(&value, pointer));
  return value;
}

cl_int Coarse::status_of(cl_event event) {
  cl_int status = 0;
  EXPECT_CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status;
}

void Coarse::expect_violation(const std::string& text) {
  const auto violations = control->take_violations();
  ASSERT_EQ(violations.size(), 1U) << "expected: " << text;
  EXPECT_NE(violations[0].find(text), std::string::npos) << violations[0];
}

}  // namespace capstan::sim::test
