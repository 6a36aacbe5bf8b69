#include "png_samples.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

namespace heat::test {
namespace {

/// Collects libpng's output. An error aborts the test, as no jump is set.
struct Encoder {
  Encoder(const PngFormat& format, std::size_t width, std::size_t height) {
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, static_cast<png_uint_32>(width), static_cast<png_uint_32>(height),
                 format.bit_depth, format.colour_type,
                 format.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { png_destroy_write_struct(&png, &info); }

  static void append(png_structp from, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(data, data + size);
  }

  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
};

void set_palette(Encoder& encoder, int last, const std::vector<png_byte>& opacities) {
  std::vector<png_color> palette;
  for (int index = 0; index <= last; ++index) {
    const auto level = static_cast<png_byte>(255 - index * 255 / last);
    palette.push_back({level, level, level});
  }
  png_set_PLTE(encoder.png, encoder.info, palette.data(), last + 1);
  if (!opacities.empty()) {
    png_set_tRNS(encoder.png, encoder.info, opacities.data(), static_cast<int>(opacities.size()), nullptr);
  }
}

}  // namespace

std::vector<PngFormat> all_png_formats() {
  std::vector<PngFormat> formats;
  for (const bool interlaced : {false, true}) {
    for (const int depth : {1, 2, 4, 8, 16}) {
      formats.push_back({PNG_COLOR_TYPE_GRAY, depth, interlaced});
      if (depth <= 8) formats.push_back({PNG_COLOR_TYPE_PALETTE, depth, interlaced});
      for (const int type : {PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA}) {
        if (depth >= 8) formats.push_back({type, depth, interlaced});
      }
    }
  }
  return formats;
}

std::string describe(const PngFormat& format) {
  return fmt::format("colour type {}, {} bits, interlaced: {}", format.colour_type, format.bit_depth,
                     format.interlaced);
}

std::string make_png(const PngFormat& format, std::size_t width, std::size_t height, const Shader& shader,
                     const std::vector<png_byte>& opacities) {
  Encoder encoder{format, width, height};
  const int last = (1 << format.bit_depth) - 1;
  const bool indexed = format.colour_type == PNG_COLOR_TYPE_PALETTE;
  if (indexed) set_palette(encoder, last, opacities);

  const std::size_t channels = png_get_channels(encoder.png, encoder.info);
  std::vector<std::vector<png_byte>> samples(height);
  std::vector<png_bytep> rows;
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t i = 0; i < width * channels; ++i) {
      const long level = std::lround(shader(i / channels, y, i % channels) * last);
      if (format.bit_depth == 16) samples[y].push_back(static_cast<png_byte>(level >> 8));
      samples[y].push_back(static_cast<png_byte>(indexed ? last - level : level));
    }
    rows.push_back(samples[y].data());
  }
  png_set_rows(encoder.png, encoder.info, rows.data());
  png_write_png(encoder.png, encoder.info, PNG_TRANSFORM_PACKING, nullptr);
  return encoder.bytes;
}

std::string png_header(png_uint_32 width, png_uint_32 height) {
  Encoder encoder{{}, width, height};
  png_write_info(encoder.png, encoder.info);
  return encoder.bytes + std::string{"\0\0\1\0IDAT", 8};
}

Picture decode_png(const std::string& bytes) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0) {
    image.format = PNG_FORMAT_RGB;
    Picture picture{image.width, image.height, std::vector<Rgb>(std::size_t{image.width} * image.height)};
    if (png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr) != 0) return picture;
  }
  throw std::runtime_error{image.message};
}

}  // namespace heat::test
