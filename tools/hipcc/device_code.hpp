#pragma once

#include "hipcc/toolchain.hpp"

#include <string>

namespace capstan::hipcc {

/// Compiles the device code of a HIP source into the bytes of a fat binary.
[[nodiscard]] std::string compile_device_code(Toolchain& tools, const std::string& source,
                                              const Words& options);

}  // namespace capstan::hipcc
