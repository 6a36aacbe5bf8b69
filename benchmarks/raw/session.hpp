#pragma once

#include "raw/handles.hpp"

#include <capstan/device.hpp>

#include <CL/cl_ext.h>

#include <optional>

namespace capstan::bench::raw {

/// The entry points of Intel's USM extension, which the loader does not export.
struct UsmApi {
  decltype(&clDeviceMemAllocINTEL) allocate_device;
  decltype(&clSharedMemAllocINTEL) allocate_shared;
  decltype(&clMemFreeINTEL) free;
  decltype(&clEnqueueMemcpyINTEL) copy;
  decltype(&clSetKernelArgMemPointerINTEL) set_argument;
};

/// An OpenCL context and an in-order queue on the hardware behind a Capstan device.
class Session {
 public:
  /// Throws if the device is not a whole OpenCL device.
  explicit Session(const Device& device);

  [[nodiscard]] cl_device_id device() const { return device_; }
  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] MemoryModel memory_model() const { return memory_model_; }

  /// Present just when the memory model is USM.
  [[nodiscard]] const std::optional<UsmApi>& usm() const { return usm_; }

  void finish() const { check("clFinish", clFinish(queue())); }

 private:
  cl_device_id device_;
  MemoryModel memory_model_;
  OwnedContext context_;
  OwnedQueue queue_;
  std::optional<UsmApi> usm_;
};

}  // namespace capstan::bench::raw
