#pragma once

#include "encode_png.hpp"

#include <png.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace heat::test {

struct PngFormat {
  int colour_type = PNG_COLOR_TYPE_GRAY;
  int bit_depth = 8;
  bool interlaced = false;
};

/// Every combination that the PNG specification allows.
std::vector<PngFormat> all_png_formats();

std::string describe(const PngFormat& format);

/// The share of its full range, from 0 to 1, that a channel of a pixel has.
using Shader = std::function<double(std::size_t x, std::size_t y, std::size_t channel)>;

/// The bytes of a PNG. A palette runs from white down to black, so that an index is not its brightness, and
/// takes `opacities` for its first entries.
std::string make_png(const PngFormat& format, std::size_t width, std::size_t height, const Shader& shader,
                     const std::vector<png_byte>& opacities = {});

/// The start of a PNG that claims this size, up to where the pixels would begin.
std::string png_header(png_uint_32 width, png_uint_32 height);

struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<Rgb> pixels;
};

/// Decodes a PNG without the code under test.
Picture decode_png(const std::string& bytes);

}  // namespace heat::test
