// Runs the heat example on several devices.
#include "split_case.hpp"

namespace heat::test {
namespace {

class HeatOnDevices : public SplitCase {
 protected:
  void SetUp() override {
    SplitCase::SetUp();
    ASSERT_GE(devices.size(), 2U) << "these cases need several devices";
  }

  [[nodiscard]] std::string split(std::size_t height, int steps) const {
    return expect_same_result(height, steps, [](const auto& arguments) { return run(arguments); });
  }
};

TEST_F(HeatOnDevices, EachTakesAStripAndTheResultIsThatOfOne) {
  const std::string printed = split(43, 45);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    EXPECT_THAT(printed, testing::HasSubstr(" rows on " + selector(i) + ": "));
  }
}

TEST_F(HeatOnDevices, StripsMayBeOneRowTall) {
  EXPECT_THAT(split(devices.size() + 1, 5), testing::HasSubstr("  1 rows on " + selector(0)));
}

TEST_F(HeatOnDevices, ThoseThatWouldGetNoRowAreLeftOut) {
  EXPECT_THAT(
      run({"--size", "9x1", "--steps", "3"}),
      testing::AllOf(testing::HasSubstr("on " + devices.front().name()), testing::HasSubstr("Matches")));
}

}  // namespace
}  // namespace heat::test
