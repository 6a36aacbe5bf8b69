// The parts of the heat example that need no device.
#include "encode_png.hpp"
#include "output_file.hpp"
#include "png_samples.hpp"
#include "read_png.hpp"
#include "reference.hpp"
#include "scratch.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <limits>

namespace heat::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;

auto throws(const std::string& words) { return testing::ThrowsMessage<std::runtime_error>(HasSubstr(words)); }

auto has_brightness(double share) {
  return FloatNear(cold + (hot - cold) * static_cast<float>(share), 1e-4F);
}

Grid read_bytes(const std::string& bytes) {
  write_file("in.png", bytes);
  return read_png("in.png");
}

double stripes(std::size_t x, std::size_t y, std::size_t /*channel*/) { return (x + y) % 3 == 0 ? 1 : 0; }

using ReadingPng = InScratchFolder;

TEST_F(ReadingPng, EveryFormatGivesBrightnessTimesOpacityAtFullPrecision) {
  for (const PngFormat& format : all_png_formats()) {
    SCOPED_TRACE(describe(format));
    const std::size_t levels = std::size_t{1} << format.bit_depth;
    const auto share = [&](std::size_t x, std::size_t y, std::size_t /*channel*/) {
      return static_cast<double>((x * 7919 + y * 4099) % levels) / static_cast<double>(levels - 1);
    };
    const Grid grid = read_bytes(make_png(format, 13, 9, share));
    ASSERT_EQ(grid.width, 13U);
    ASSERT_EQ(grid.height, 9U);
    for (std::size_t i = 0; i < grid.cells.size(); ++i) {
      const double brightness = share(i % 13, i / 13, 0);
      const double opacity = (format.colour_type & PNG_COLOR_MASK_ALPHA) != 0 ? brightness : 1;
      ASSERT_THAT(grid.cells[i], has_brightness(brightness * opacity)) << "cell " << i;
    }
  }
}

TEST_F(ReadingPng, ColoursCountByTheirLuma) {
  const auto primaries = [](std::size_t x, std::size_t, std::size_t channel) { return x == channel ? 1 : 0; };
  EXPECT_THAT(read_bytes(make_png({PNG_COLOR_TYPE_RGB}, 3, 1, primaries)).cells,
              ElementsAre(has_brightness(0.2126), has_brightness(0.7152), has_brightness(0.0722)));
}

TEST_F(ReadingPng, APaletteEntryCanBeTranslucent) {
  EXPECT_THAT(read_bytes(make_png({PNG_COLOR_TYPE_PALETTE, 2}, 1, 1, stripes, {51})).cells,
              ElementsAre(has_brightness(0.2)));
}

TEST_F(ReadingPng, WhatIsNotAPngFileIsRefusedByName) {
  EXPECT_THAT([] { read_png("absent.png"); }, throws("'absent.png': No such file"));
  EXPECT_THAT([] { read_png("."); }, throws("'.': Is a directory"));
  EXPECT_THAT([] { read_bytes(""); }, throws("'in.png': it is not a PNG"));
  EXPECT_THAT([] { read_bytes("GIF89a and more"); }, throws("'in.png': it is not a PNG"));
}

TEST_F(ReadingPng, AFileCutAtAnyByteIsCalledTruncated) {
  const std::string whole = make_png({.interlaced = true}, 13, 9, stripes);
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT([&] { read_bytes(whole.substr(0, size)); }, throws("truncated")) << size << " bytes";
  }
}

TEST_F(ReadingPng, ChangedPixelDataIsCalledDamaged) {
  std::string bytes = make_png({}, 13, 9, stripes);
  ++bytes[bytes.find("IDAT") + 10];
  EXPECT_THAT([&] { read_bytes(bytes); }, throws("damaged"));
}

TEST_F(ReadingPng, AnOversizedImageIsRefusedFromItsHeaderAlone) {
  EXPECT_THAT([] { read_bytes(png_header(8193, 8192)); }, throws("8193 x 8192 is outside the limits"));
  EXPECT_THAT([] { read_bytes(png_header(1, 32769)); }, throws("outside the limits"));
  EXPECT_THAT([] { read_bytes(png_header(PNG_UINT_31_MAX, PNG_UINT_31_MAX)); }, throws("outside the limits"));
}

TEST(EncodingPng, EachCellGetsItsColourAndTemperaturesPastTheScaleGetItsEnds) {
  Grid grid{2, 3};
  grid.cells = {cold, 60, hot, 30, cold - 5, hot + 5};
  const std::vector<std::uint8_t> bytes = encode_png(grid);
  const Picture picture = decode_png({bytes.begin(), bytes.end()});
  EXPECT_EQ(picture.width, 2U);
  EXPECT_THAT(picture.pixels, ElementsAre(Rgb{0, 0, 0}, Rgb{200, 50, 70}, Rgb{255, 250, 190}, Rgb{40, 8, 60},
                                          Rgb{0, 0, 0}, Rgb{255, 250, 190}));
}

TEST(HostCheck, PassesTheRightResultAndNamesAWrongCell) {
  Grid start{3, 1};
  start.cells = {20, 100, 20};
  Grid result = start;
  result.cells = {36, 68, 36};
  EXPECT_LT(check_against_host(start, 1, result), 1e-4F);
  for (const float wrong : {36 + 2 * tolerance, std::numeric_limits<float>::quiet_NaN()}) {
    result.cells[2] = wrong;
    EXPECT_THAT([&] { check_against_host(start, 1, result); }, throws("cell (2, 0)"));
  }
}

using Output = InScratchFolder;
constexpr std::array<std::uint8_t, 3> new_bytes{'n', 'e', 'w'};

TEST_F(Output, CheckingLeavesNothingBehind) {
  const OutputFile output{"out.png"};
  EXPECT_THAT(file_names(), IsEmpty());
}

TEST_F(Output, WritingThroughALinkKeepsTheLinkAndThePermissions) {
  write_file("real.png", "older and longer");
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions("real.png", permissions);
  fs::create_symlink("real.png", "link.png");
  OutputFile{"link.png"}.write(new_bytes);
  EXPECT_EQ(read_file("real.png"), "new");
  EXPECT_EQ(fs::status("real.png").permissions(), permissions);
  EXPECT_THAT(file_names(), ElementsAre("link.png", "real.png"));
}

TEST_F(Output, TheInputIsRefusedUnderAnyName) {
  write_file("in.png", "precious");
  fs::create_symlink("in.png", "soft.png");
  fs::create_hard_link("in.png", "hard.png");
  for (const char* name : {"in.png", "./in.png", "soft.png", "hard.png"}) {
    EXPECT_THAT([&] { return OutputFile(name, "in.png"); }, throws("it is the input")) << name;
  }
}

TEST_F(Output, APathThatCannotBecomeAFileIsRefusedAtOnce) {
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  EXPECT_THAT([] { return OutputFile{"absent/out.png"}; }, throws("'absent/out.png': No such file"));
  EXPECT_THAT([] { return OutputFile{"."}; }, throws("not a regular file"));
  EXPECT_THAT([] { return OutputFile{"pipe"}; }, throws("not a regular file"));
  EXPECT_THAT([] { return OutputFile{""}; }, throws("no file name"));
  EXPECT_THAT([] { return OutputFile{std::string(300, 'x')}; }, throws("too long"));
}

TEST_F(Output, AWriteThatFailsHalfWayKeepsTheOldFile) {
  write_file("out.png", "old");
  const OutputFile output{"out.png"};
  const auto write_with_little_room = [&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      output.write(std::vector<std::uint8_t>(8192));
    } catch (const std::runtime_error& error) {
      std::fputs(error.what(), stderr);
      _exit(1);
    }
  };
  EXPECT_EXIT(write_with_little_room(), testing::ExitedWithCode(1), "cannot write 'out.png': File too large");
  EXPECT_EQ(read_file("out.png"), "old");
  EXPECT_THAT(file_names(), ElementsAre("out.png"));
}

}  // namespace
}  // namespace heat::test
