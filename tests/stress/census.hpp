#pragma once

#include "drivers/control.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace capstan::stress {

/// What the process holds, its drivers included.
struct Census {
  /// `simulator` may be null.
  static Census take(const sim::Control* simulator);

  std::size_t heap_bytes = 0;  ///< In live blocks.
  std::size_t threads = 0;
  std::size_t driver_objects = 0;  ///< Only a simulated driver tells these two.
  std::size_t driver_bytes = 0;
};

/// For each thread but the caller and NVIDIA's poller, by its id, how often it has left a processor, or
/// `running` if it wants one.
using Switches = std::map<std::string, std::uint64_t>;
inline constexpr std::uint64_t running = UINT64_MAX;
Switches count_switches();

}  // namespace capstan::stress
