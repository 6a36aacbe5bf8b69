#include "core/launch/local_memory.hpp"

#include "core/base/address.hpp"
#include "core/launch/geometry.hpp"

#include <algorithm>

namespace capstan::core {

std::uint64_t padded_local_bytes(std::span<const Argument> arguments) noexcept {
  std::uint64_t end = 0;
  for (const Argument& argument : arguments) {
    if (argument.kind() == ParameterKind::local)
      end = align_up(end, widest_local_alignment) + argument.size();
  }
  return end;
}

// NVIDIA's driver keeps the first byte for itself. The kernel's variables may need any alignment after that
// byte, and so may an argument after the variables.
std::uint64_t local_bytes_taken(std::uint64_t own, std::uint64_t arguments) noexcept {
  return widest_local_alignment + align_up(own, widest_local_alignment) + arguments;
}

std::uint32_t arena_bytes_for(std::uint64_t own, std::uint64_t arguments,
                              const DeviceProperties& device) noexcept {
  // Each size is a build of its own, so near sizes share one.
  constexpr std::uint64_t step = 1024;
  if (arguments == 0 || local_bytes_taken(own, arguments) <= device.local_memory_bytes) return 0;
  return static_cast<std::uint32_t>(
      std::min(align_up(arguments, step), device.extended_local_memory_bytes - own));
}

}  // namespace capstan::core
