#pragma once

#include "drivers/common/protocol.hpp"

namespace capstan::sim::level_zero {

/// From the first call on, a fault of the host within `arena` prints what it means before it takes its
/// course.
void explain_host_faults(AddressRange arena);

}  // namespace capstan::sim::level_zero
