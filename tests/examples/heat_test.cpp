// Runs the heat example as a user does.
#include "png_samples.hpp"
#include "run_heat.hpp"
#include "scratch.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace heat::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Heat = InScratchFolder;

TEST_F(Heat, TheBuiltInPatternIsSolvedWithProgressInOrder) {
  const std::string printed = run({"--size", "67x41", "--steps", "25"});
  EXPECT_THAT(printed, ContainsRegex("step 3 of 25.*step 6 of 25.*step 24 of 25.*step 25 of 25.*"
                                     "cell updates a second.*Matches the host.*Wrote heat.png"));
  const Picture picture = decode_png(read_file("heat.png"));
  EXPECT_EQ(picture.width, 67U);
  EXPECT_EQ(picture.height, 41U);
}

// A product of cosines that are flat at the edges keeps its shape, and shrinks by a known factor each step.
TEST_F(Heat, ACosineWaveDecaysAsTheorySays) {
  static constexpr std::size_t width = 150;
  static constexpr std::size_t height = 131;
  constexpr int steps = 2101;
  constexpr double across = 2 * std::numbers::pi / width;
  constexpr double down = std::numbers::pi / height;
  const auto wave = [&](std::size_t x, std::size_t y, double amplitude) {
    return 0.5 + amplitude * std::cos(across * (static_cast<double>(x) + 0.5)) *
                     std::cos(down * (static_cast<double>(y) + 0.5));
  };
  const double amplitude =
      0.5 * std::pow(1 - 2 * diffusivity * (2 - std::cos(across) - std::cos(down)), steps);
  const auto expected = [&](std::size_t x, std::size_t y) {
    return cold + (hot - cold) * wave(x, y, amplitude);
  };

  write_file("wave.png",
             make_png({.bit_depth = 16}, width, height,
                      [&](std::size_t x, std::size_t y, std::size_t) { return wave(x, y, 0.5); }));
  const std::string printed = run({"--input", "wave.png", "--steps", std::to_string(steps), "--no-check"});
  EXPECT_NEAR(number_after("highest ", printed), expected(0, 0), 0.002);
  EXPECT_NEAR(number_after("lowest ", printed), expected(0, height - 1), 0.002);
  EXPECT_NEAR(number_after("mean ", printed), (cold + hot) / 2, 0.002);

  const Picture picture = decode_png(read_file("heat.png"));
  ASSERT_EQ(picture.pixels.size(), width * height);
  for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
    const Rgb colour = colour_of(static_cast<float>(expected(i % width, i / width)));
    for (std::size_t c = 0; c < colour.size(); ++c) ASSERT_NEAR(picture.pixels[i][c], colour[c], 1) << i;
  }
}

TEST_F(Heat, EachReportShowsTheCentreAtItsOwnStep) {
  write_file("dot.png", make_png({}, 3, 1, [](std::size_t x, std::size_t, std::size_t) { return x == 1; }));
  EXPECT_THAT(run({"dot.png", "--steps", "3"}), ContainsRegex("1 of 3: 68.00.*2 of 3: 55.20.*3 of 3: 50.08"));
}

TEST_F(Heat, OnePictureInDifferentFormatsGivesOneResult) {
  const auto solved = [](const PngFormat& format) {
    const auto squares = [](std::size_t x, std::size_t y, std::size_t) { return (x / 5 + y / 3) % 2 == 0; };
    write_file("my pícture.png", make_png(format, 21, 10, squares));
    run({"--input", "my pícture.png", "--output", "out {}.png", "--steps", "4"});
    return decode_png(read_file("out {}.png")).pixels;
  };
  const std::vector<Rgb> plain = solved({});
  EXPECT_NE(plain[0], plain[7]);
  EXPECT_EQ(solved({PNG_COLOR_TYPE_PALETTE, 1}), plain);
  EXPECT_EQ(solved({PNG_COLOR_TYPE_RGB_ALPHA, 16, true}), plain);
}

TEST_F(Heat, OneCellAndNoStepsAreEnough) {
  EXPECT_THAT(run({"--size", "1", "--steps", "0"}), HasSubstr("lowest 100.000"));
}

TEST_F(Heat, BadFilesAreRefusedBeforeTheRunAndNothingIsLost) {
  const std::string whole = make_png({}, 4, 4, [](std::size_t, std::size_t, std::size_t) { return 1; });
  write_file("heat.png", whole);
  write_file("cut.png", whole.substr(0, 45));
  const auto refused_for = [](const char* reason) {
    return AllOf(HasSubstr(reason), Not(HasSubstr("step")));
  };
  EXPECT_THAT(run({"--input", "cut.png"}, 1), refused_for("truncated"));
  EXPECT_THAT(run({"--input", "heat.png"}, 1), refused_for("it is the input"));
  EXPECT_THAT(run({"--output", "absent/out.png"}, 1), refused_for("cannot write"));
  EXPECT_THAT(run({"--size", "32768"}, 1), refused_for("outside the limits"));
  EXPECT_EQ(read_file("heat.png"), whole);
  EXPECT_THAT(file_names(), ElementsAre("cut.png", "heat.png", "log"));
}

TEST_F(Heat, BadOptionsAreNamed) {
  EXPECT_THAT(run({"--steps", "-1"}, 2), HasSubstr("--steps"));
  EXPECT_THAT(run({"--size", "0x5"}, 2), HasSubstr("--size"));
  EXPECT_THAT(run({"--size", "8", "--input", "in.png"}, 2), HasSubstr("excludes"));
  EXPECT_THAT(run({"--device", "opencl:99"}, 1), HasSubstr(":0  "));
  EXPECT_THAT(run({"--help"}), HasSubstr("--output"));
}

}  // namespace
}  // namespace heat::test
