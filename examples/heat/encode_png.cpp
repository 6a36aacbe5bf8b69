#include "encode_png.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace heat {

Rgb colour_of(float temperature) {
  static constexpr std::array<Rgb, 5> stops{
      {{0, 0, 0}, {80, 15, 120}, {200, 50, 70}, {250, 150, 20}, {255, 250, 190}}};
  // With the bound first, std::max also turns a NaN into 0.
  const float share = std::min(1.0F, std::max(0.0F, (temperature - cold) / (hot - cold)));
  const float position = share * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);

  Rgb colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    const auto level = std::lerp(stops[stop][i], stops[stop + 1][i], position - static_cast<float>(stop));
    colour[i] = static_cast<std::uint8_t>(std::lround(level));
  }
  return colour;
}

std::vector<std::uint8_t> encode_png(const Grid& grid) {
  std::vector<Rgb> pixels(grid.cells.size());
  std::ranges::transform(grid.cells, pixels.begin(), colour_of);

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(grid.width);
  image.height = static_cast<png_uint_32>(grid.height);
  image.format = PNG_FORMAT_RGB;

  // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): max_cells keeps it in 32 bits.
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::uint8_t> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error{std::string{"cannot encode the picture: "} + image.message};
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace heat
