#pragma once

#include "backends/seam.hpp"

namespace capstan::backend::opencl {

/// Opens the loader and lists the devices of all its platforms.
Discovery discover();

ForeignDevice import_device(void* handle);
std::vector<void*> devices_of(void* context);

}  // namespace capstan::backend::opencl
