#pragma once

#include "drivers/common/device/pocl.hpp"
#include "drivers/common/protocol.hpp"

namespace capstan::sim::device {

/// Builds a program and describes its kernels. Whatever goes wrong ends up in the reply's log.
BuildReply build(const Pocl& pocl, const BuildRequest& request);

}  // namespace capstan::sim::device
