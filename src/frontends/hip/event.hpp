#pragma once

#include "device.hpp"
#include "handle_table.hpp"

#include <capstan/event.hpp>

#include <hip/hip_runtime_api.h>

namespace capstan::hip {

struct DeviceEvent {
  Device& device;
  bool is_timed;
  Event event{};
};

using Events = HandleTable<hipEvent_t, DeviceEvent>;

}  // namespace capstan::hip
