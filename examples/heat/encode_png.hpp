#pragma once

#include "grid.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace heat {

using Rgb = std::array<std::uint8_t, 3>;

/// From black at `cold`, through purple, red and orange, to pale yellow at `hot`.
Rgb colour_of(float temperature);

/// The bytes of a PNG file that shows each cell in its colour.
std::vector<std::uint8_t> encode_png(const Grid& grid);

}  // namespace heat
