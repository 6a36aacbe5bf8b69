#pragma once

#include "png_samples.hpp"
#include "run_heat.hpp"
#include "scratch.hpp"

#include <capstan/device.hpp>

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

namespace heat::test {

/// Compares a run that splits the plate with a run on one device.
class SplitCase : public InScratchFolder {
 protected:
  using Runner = std::function<std::string(const std::vector<std::string>& arguments)>;

  /// Expects the same result from both, on a plate whose rows all differ. Returns what `split` printed.
  [[nodiscard]] std::string expect_same_result(std::size_t height, int steps, const Runner& split) const {
    write_file("in.png", make_png({}, 37, height, [](std::size_t x, std::size_t y, std::size_t) {
                 return static_cast<double>((x / 9 * 5 + y * y) % 23) / 22;
               }));
    const std::string count = std::to_string(steps);
    const std::string alone = run({"in.png", "-n", count, "-o", "one.png", "-d", selector(0)});
    std::string printed = split({"in.png", "-n", count, "-o", "split.png"});
    EXPECT_THAT(printed, testing::HasSubstr("Matches the host"));
    if (HasFailure()) return printed;

    // Two drivers may round differently.
    const std::string last_report = "step " + count + " of " + count + ": ";
    EXPECT_NEAR(number_after(last_report, printed), number_after(last_report, alone), 0.011);
    for (const char* label : {"lowest ", "mean ", "highest "}) {
      EXPECT_NEAR(number_after(label, printed), number_after(label, alone), 0.002) << label;
    }
    expect_alike(decode_png(read_file("split.png")), decode_png(read_file("one.png")));
    return printed;
  }

  [[nodiscard]] std::string selector(std::size_t index) const { return devices.at(index).selector().value(); }

  const std::vector<capstan::Device> devices = capstan::Device::select_all();

 private:
  static void expect_alike(const Picture& found, const Picture& expected) {
    ASSERT_EQ(found.pixels.size(), expected.pixels.size());
    for (std::size_t i = 0; i < found.pixels.size(); ++i) {
      for (std::size_t c = 0; c < found.pixels[i].size(); ++c) {
        ASSERT_NEAR(found.pixels[i][c], expected.pixels[i][c], 1) << "pixel " << i;
      }
    }
  }
};

}  // namespace heat::test
