#pragma once

#include "raw/handles.hpp"

#include <capstan/device.hpp>

#include <CL/cl_ext.h>

#include <cstddef>
#include <optional>
#include <vector>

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
  /// Throws if the device is not a whole OpenCL device. The context also spans `peer`, if there is one.
  explicit Session(const Device& device, const std::optional<Device>& peer = {});

  [[nodiscard]] cl_device_id device() const { return devices_.front(); }
  [[nodiscard]] cl_device_id peer() const { return devices_.at(1); }
  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] MemoryModel memory_model() const { return memory_model_; }

  /// Present just when the memory model is USM.
  [[nodiscard]] const std::optional<UsmApi>& usm() const { return usm_; }

  void copy(void* destination, const void* source, std::size_t bytes, cl_bool blocking) const;

  void finish() const { check("clFinish", clFinish(queue())); }

 private:
  std::vector<cl_device_id> devices_;
  MemoryModel memory_model_;
  OwnedContext context_;
  OwnedQueue queue_;
  std::optional<UsmApi> usm_;
};

}  // namespace capstan::bench::raw
