#pragma once

#include "backends/seam.hpp"

namespace capstan::backend::level_zero {

/// Opens the loader and lists the devices of all its drivers.
Discovery discover();

}  // namespace capstan::backend::level_zero
