#pragma once

#include <cstddef>
#include <vector>

namespace heat {

/// The temperatures of black and white, in degrees Celsius. Far from zero, they keep the slow arithmetic
/// of subnormal numbers out of the run.
inline constexpr float cold = 20.0F;
inline constexpr float hot = 100.0F;

/// The share of a difference in temperature that flows to each neighbour in a step. Stable up to 0.25.
inline constexpr float diffusivity = 0.2F;

inline constexpr std::size_t max_side = 32768;
inline constexpr std::size_t max_cells = std::size_t{8192} * 8192;

/// The temperatures of a plate, row by row.
struct Grid {
  /// A cold plate. Throws, before it allocates, if the size is zero or past the limits.
  Grid(std::size_t columns, std::size_t rows);

  std::size_t width;
  std::size_t height;
  std::vector<float> cells;
};

/// A hot wheel with eight spokes on a cold plate.
Grid built_in_pattern(std::size_t width, std::size_t height);

}  // namespace heat
