#pragma once

#include <string>

namespace capstan::backend {

/// The environment variables through which drivers take compiler options: a sorted line for each that is set.
std::string compiler_environment();

}  // namespace capstan::backend
