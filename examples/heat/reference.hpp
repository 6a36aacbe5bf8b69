#pragma once

#include "grid.hpp"

namespace heat {

/// How far a device may be from the host, in degrees. Their compilers round differently.
inline constexpr float tolerance = 0.01F;

/// Repeats the run on the host, and returns how far `result` is from it at most, in degrees. Throws,
/// naming the cell, if that is more than `tolerance`.
float check_against_host(Grid start, int steps, const Grid& result);

}  // namespace heat
