#pragma once

#include <hip/hip_runtime_api.h>

namespace capstan::bench {

/// Launches HIP's form of the kernel in add_ticket.cl, with `<<<1, 1>>>`.
void launch_add_ticket(unsigned* counter, unsigned ticket, hipStream_t stream);

}  // namespace capstan::bench
