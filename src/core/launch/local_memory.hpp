#pragma once

// How much local memory a launch takes. It is more than the sum of what was asked for, since a driver pads
// it.

#include "backends/seam.hpp"

#include <capstan/argument.hpp>

#include <cstdint>
#include <span>

namespace capstan::core {

/// The end of the last local argument, if each starts at a multiple of `widest_local_alignment`.
[[nodiscard]] std::uint64_t padded_local_bytes(std::span<const Argument> arguments) noexcept;

/// The most that a group takes, if the kernel has `own` bytes and its arguments ask for `arguments`.
[[nodiscard]] std::uint64_t local_bytes_taken(std::uint64_t own, std::uint64_t arguments) noexcept;

/// For the quirk `padded_local_arguments`: the size of the arena that must hold those arguments, or 0 if the
/// driver is sure to take them. The two sizes together are within `extended_local_memory_bytes`.
[[nodiscard]] std::uint32_t arena_bytes_for(std::uint64_t own, std::uint64_t arguments,
                                            const DeviceProperties& device) noexcept;

}  // namespace capstan::core
