#pragma once

#include "drivers/control.hpp"

namespace capstan::conformance {

/// What a simulated driver calls the things that cases count or fail.
struct DriverCalls {
  const char* launch;
  const char* set_pointer;
  const char* copy;
  const char* copy_region;
  const char* fill;
  const char* allocate_on_device;
  const char* open_gate;
  int out_of_resources;
};

inline const DriverCalls& calls_of(const sim::Control& simulator) {
  static constexpr DriverCalls opencl{.launch = "clEnqueueNDRangeKernel",
                                      .set_pointer = "clSetKernelArgSVMPointer",
                                      .copy = "clEnqueueSVMMemcpy",
                                      .copy_region = "clEnqueueCopyBufferRect",
                                      .fill = "clEnqueueSVMMemFill",
                                      .allocate_on_device = "clSVMAlloc",
                                      .open_gate = "clSetUserEventStatus",
                                      .out_of_resources = -5};
  static constexpr DriverCalls level_zero{.launch = "zeCommandListAppendLaunchKernel",
                                          .set_pointer = "zeKernelSetArgumentValue",
                                          .copy = "zeCommandListAppendMemoryCopy",
                                          .copy_region = "zeCommandListAppendMemoryCopyRegion",
                                          .fill = "zeCommandListAppendMemoryFill",
                                          .allocate_on_device = "zeMemAllocDevice",
                                          .open_gate = "zeEventHostSignal",
                                          .out_of_resources = 0x70000003};
  return simulator.api() == sim::Api::opencl ? opencl : level_zero;
}

}  // namespace capstan::conformance
