#pragma once

#include "device.hpp"

namespace capstan::hip {

/// Lets kernels of `user` reach the memory of `owner` for the sake of a pool. Capstan's access covers a whole
/// device, so it stays on from then, whatever `hipDeviceDisablePeerAccess` says.
void open_pools_to(const Device& user, const Device& owner);

/// Undoes `hipDeviceEnablePeerAccess` in both directions.
void disable_peers_of(const Device& device);

}  // namespace capstan::hip
