#include "read_png.hpp"

#include <fmt/core.h>
#include <png.h>

#include <array>
#include <cerrno>
#include <csetjmp>
#include <cstdio>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

namespace heat {
namespace {

constexpr std::size_t signature_bytes = 8;

/// Red, green, blue and alpha, of 16 bits each with the high byte first.
using Pixel = std::array<png_byte, 8>;

float temperature(const Pixel& pixel) {
  const auto channel = [&](std::size_t i) { return (pixel[2 * i] * 256 + pixel[2 * i + 1]) / 65535.0; };
  const double luma = 0.2126 * channel(0) + 0.7152 * channel(1) + 0.0722 * channel(2);  // Rec. 709
  return cold + (hot - cold) * static_cast<float>(luma * channel(3));
}

/// Owns libpng's state, and turns its errors into exceptions.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// Decodes what follows the signature.
  Grid decode(std::FILE* file) {
    if (info_ == nullptr) throw std::bad_alloc{};
    guarded(file, [&] { read_header(file); });
    Grid grid{png_get_image_width(png_, info_), png_get_image_height(png_, info_)};

    std::vector<Pixel> pixels(grid.cells.size());
    std::vector<png_bytep> rows(grid.height);
    for (std::size_t y = 0; y < grid.height; ++y) rows[y] = pixels[y * grid.width].data();
    guarded(file, [&] { read_pixels(rows.data()); });

    for (std::size_t i = 0; i < pixels.size(); ++i) grid.cells[i] = temperature(pixels[i]);
    return grid;
  }

 private:
  void read_header(std::FILE* file) {
    png_init_io(png_, file);
    png_set_sig_bytes(png_, signature_bytes);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);             // Grid has its own.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Skips all metadata.
    png_read_info(png_, info_);
  }

  void read_pixels(png_bytepp rows) {
    png_set_expand_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, 0xffff, PNG_FILLER_AFTER);
    png_read_image(png_, rows);
    png_read_end(png_, nullptr);
  }

  /// libpng leaves `calls` by longjmp, so they must hold nothing with a destructor.
  template <class Calls>
  void guarded(std::FILE* file, const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) {
      throw std::runtime_error{std::feof(file) != 0 ? "it is truncated" : "it is damaged: " + error_};
    }
    calls();
  }

  static void on_error(png_structp png, png_const_charp message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }

  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  std::string error_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error_, on_error, on_warning);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Grid read_png(const std::filesystem::path& path) try {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "rb")};
  if (!file) throw std::system_error{errno, std::generic_category()};

  std::array<png_byte, signature_bytes> signature{};
  const std::size_t count = std::fread(signature.data(), 1, signature.size(), file.get());
  if (std::ferror(file.get()) != 0) throw std::system_error{errno, std::generic_category()};
  if (png_sig_cmp(signature.data(), 0, count) != 0) throw std::runtime_error{"it is not a PNG file"};
  return Decoder{}.decode(file.get());
} catch (const std::runtime_error& error) {
  throw std::runtime_error{fmt::format("cannot read '{}': {}", path.string(), error.what())};
}

}  // namespace heat
