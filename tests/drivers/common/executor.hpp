#pragma once

#include "drivers/common/protocol.hpp"
#include "drivers/common/spirv_module.hpp"

#include <span>
#include <string_view>

// Code runs on Debian's PoCL unless it needs more than OpenCL 1.2 has and Intel's CPU driver is there.
namespace capstan::sim {

bool is_available(Executor executor);

Executor executor_for(std::string_view source);
Executor executor_for(std::span<const SpirvModule> modules);

}  // namespace capstan::sim
