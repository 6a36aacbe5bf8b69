#include "drivers/common/device/runtime.hpp"

#include <cstdlib>
#include <stdexcept>

namespace capstan::sim::device {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
void choose(Executor executor) {
  unsetenv("OCL_ICD_FILENAMES");
  unsetenv("OPENCL_LAYERS");
  if (executor == Executor::pocl) {
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
    setenv("POCL_DEVICES", "basic", 1);
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);  // Compile each kernel once, not once per group size.
  } else {
    const char* driver = std::getenv(intel_cpu_setting);
    setenv("OCL_ICD_VENDORS", driver != nullptr ? driver : "/nonexistent/", 1);
    setenv("DPCPP_CPU_NUM_CUS", "1", 1);
  }
}
// NOLINTEND(concurrency-mt-unsafe)

cl_device_id find_device(Executor executor) {
  choose(executor);
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr),
        executor == Executor::pocl ? "loading PoCL (install pocl-opencl-icd)" : "loading Intel's CPU driver");
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
  return device;
}

}  // namespace

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + (" failed with " + std::to_string(status)));
}

Runtime::Runtime(Executor executor)
    : executor_(executor),
      device_(find_device(executor)),
      context_(create("clCreateContext", clReleaseContext, clCreateContext, nullptr, 1U, &device_, nullptr,
                      nullptr)),
      queue_(create("clCreateCommandQueueWithProperties", clReleaseCommandQueue,
                    clCreateCommandQueueWithProperties, context_.get(), device_, nullptr)) {}

Owned<cl_program> Runtime::from_source(const std::string& source) const {
  const char* text = source.c_str();
  return create("clCreateProgramWithSource", clReleaseProgram, clCreateProgramWithSource, context_.get(), 1U,
                &text, nullptr);
}

Owned<cl_program> Runtime::from_binary(std::string_view binary) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  return create("clCreateProgramWithBinary", clReleaseProgram, clCreateProgramWithBinary, context_.get(), 1U,
                &device_, &size, &bytes, nullptr);
}

Owned<cl_program> Runtime::from_spirv(std::string_view spirv) const {
  return create("clCreateProgramWithIL", clReleaseProgram, clCreateProgramWithIL, context_.get(),
                spirv.data(), spirv.size());
}

Owned<cl_kernel> Runtime::kernel(cl_program program, const std::string& name) {
  return create("clCreateKernel", clReleaseKernel, clCreateKernel, program, name.c_str());
}

}  // namespace capstan::sim::device
