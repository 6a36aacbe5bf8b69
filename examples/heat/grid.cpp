#include "grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace heat {

Grid::Grid(std::size_t columns, std::size_t rows) : width{columns}, height{rows} {
  if (std::min(width, height) == 0 || std::max(width, height) > max_side || width * height > max_cells) {
    throw std::runtime_error{fmt::format("{} x {} is outside the limits of 1 to {} a side and {} in all",
                                         width, height, max_side, max_cells)};
  }
  cells.assign(width * height, cold);
}

Grid built_in_pattern(std::size_t width, std::size_t height) {
  Grid grid{width, height};
  const double unit = static_cast<double>(std::min(width, height));
  const auto from_centre = [unit](std::size_t index, std::size_t size) {
    return std::abs(static_cast<double>(index) - static_cast<double>(size - 1) / 2) / unit;
  };
  for (std::size_t row = 0; row < height; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      const double x = from_centre(column, width);
      const double y = from_centre(row, height);
      const double radius = std::hypot(x, y);
      const bool hub = radius < 0.09;
      const bool rim = radius > 0.28 && radius < 0.35;
      const bool spoke = radius < 0.45 && std::min({x, y, std::abs(x - y) / std::sqrt(2.0)}) < 0.02;
      if (hub || rim || spoke) grid.cells[row * width + column] = hot;
    }
  }
  return grid;
}

}  // namespace heat
