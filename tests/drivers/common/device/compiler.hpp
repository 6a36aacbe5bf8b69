#pragma once

#include "drivers/common/device/runtime.hpp"
#include "drivers/common/protocol.hpp"

namespace capstan::sim::device {

/// Builds a program and describes its kernels. Whatever goes wrong ends up in the reply's log.
BuildReply build(const Runtime& runtime, const BuildRequest& request);

}  // namespace capstan::sim::device
