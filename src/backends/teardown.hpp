#pragma once

#include <atomic>

namespace capstan::backend {

/// Set once the process has begun to exit. A driver may be torn down from then on, so releases skip it.
inline constinit std::atomic<bool> exiting{false};

}  // namespace capstan::backend
