#pragma once

#include "backends/seam.hpp"

#include <memory>
#include <string_view>

namespace capstan::core {

class Device;

/// Builds OpenCL C of Capstan's own, or finds it in the cache. The result does not keep the device alive.
std::shared_ptr<backend::Program> build_own_program(Device& device, std::string_view source);

}  // namespace capstan::core
