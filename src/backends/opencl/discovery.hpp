#pragma once

#include "backends/seam.hpp"

namespace capstan::backend::opencl {

/// Opens the loader and lists the devices of all its platforms.
Discovery discover();

}  // namespace capstan::backend::opencl
