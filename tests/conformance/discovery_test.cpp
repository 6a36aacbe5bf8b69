// Machines whose drivers are missing or unfit. A loader reads its list once per process.
#include "support/fixture.hpp"
#include "support/scenario.hpp"

#include <algorithm>

namespace capstan::conformance {
namespace {

/// Expects that no OpenCL device serves, and that the failed selection says why.
std::vector<UnusableDevice> expect_none_usable() {
  for (const Device& device : Device::all()) EXPECT_NE(device.backend(), Backend::opencl);
  std::vector<UnusableDevice> unusable = Device::unusable();
  std::erase_if(unusable, [](const UnusableDevice& each) { return each.backend != Backend::opencl; });
  EXPECT_EQ(unusable.size(), 1U);
  for (const UnusableDevice& each : unusable) {
    EXPECT_FALSE(each.reason.empty());
    EXPECT_ERROR_SAYING(Errc::not_found, each.reason, Device::select("opencl:*"));
  }
  return unusable;
}

SCENARIO(no_platform) {
  EXPECT_EQ(expect_none_usable().at(0).selector, "");
  const UserEvent event;
  event.signal();
  EXPECT_TRUE(event.query());
}

SCENARIO(only_oclgrind) {
  const UnusableDevice refused = expect_none_usable().at(0);
  EXPECT_EQ(refused.selector, "opencl:0");
  EXPECT_TRUE(contains(refused.name, "Oclgrind"));
  EXPECT_TRUE(contains(refused.reason, "SVM"));
}

SCENARIO(mixed_platforms) {
  EXPECT_EQ(Device::select_all("opencl:*").size(), 2U);
  const std::vector<UnusableDevice> unusable = Device::unusable();
  EXPECT_EQ(std::ranges::count(unusable, Backend::opencl, &UnusableDevice::backend), 3);
  const auto no_svm = std::ranges::find(unusable, "opencl:0", &UnusableDevice::selector);
  ASSERT_NE(no_svm, unusable.end());
  EXPECT_TRUE(contains(no_svm->reason, "SVM"));
  EXPECT_ERROR_SAYING(Errc::not_found, no_svm->reason, Device::select("opencl:0"));
  Workbench bench{Device::select("opencl:gpu")};
  EXPECT_EQ(bench.device.selector().value(), "opencl:1");
  EXPECT_TRUE(bench.is_usable(bench.queue));
}

SCENARIO(two_platforms) {
  const std::vector<Device> devices = Device::select_all("opencl:*");
  ASSERT_EQ(devices.size(), 4U);
  EXPECT_EQ(devices[0].context().devices(), (std::vector{devices[0], devices[1]}));
  EXPECT_ERROR(Errc::invalid_argument, Context{std::vector{devices[0], devices[2]}});
}

SCENARIO(no_level_zero_driver) {
  const std::vector<UnusableDevice> unusable = Device::unusable();
  const auto found = std::ranges::find(unusable, Backend::level_zero, &UnusableDevice::backend);
  ASSERT_NE(found, unusable.end());
  EXPECT_TRUE(contains(found->reason, "install"));
  EXPECT_ERROR_SAYING(Errc::not_found, found->reason, Device::select("level_zero:*"));
}

class Discovery : public testing::Test, public DriverAudit {
 protected:
  /// Runs a scenario that sees only the drivers in `vendors`.
  testing::AssertionResult passes(const Scenario& scenario) const {
    return scenario.run({{"OCL_ICD_VENDORS", vendors.path() / ""}, {"OCL_ICD_FILENAMES", ""}}).exited_with(0);
  }

  static testing::AssertionResult passes(const Scenario& scenario, const char* platforms) {
    return scenario.run({{"CAPSTAN_SIM_PLATFORMS", platforms}, {"OCL_ICD_PLATFORM_SORT", "none"}})
        .exited_with(0);
  }

  const TemporaryFolder vendors;
};

TEST_F(Discovery, WithNoPlatformTheLibraryRunsAndSaysWhy) { EXPECT_TRUE(passes(no_platform)); }

TEST_F(Discovery, WithNoLevelZeroDriverTheLibraryRunsAndSaysWhatToInstall) {
  EXPECT_TRUE(
      no_level_zero_driver.run({{"ZE_ENABLE_ALT_DRIVERS", vendors.path() / "none.so"}}).exited_with(0));
}

TEST_F(Discovery, ADeviceWithoutSvmIsListedWithTheReason) {
  const std::string library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
  if (!std::filesystem::exists(library)) GTEST_SKIP() << "needs Debian's oclgrind";
  vendors.write("oclgrind.icd", library + "\n");
  EXPECT_TRUE(passes(only_oclgrind));
}

TEST_F(Discovery, EmptyBrokenAndUnfitPlatformsHideNoOther) {
  if (!simulates(sim::Api::opencl)) GTEST_SKIP() << needs_coarse;
  EXPECT_TRUE(passes(mixed_platforms, "empty,broken,nosvm,gpu"));
}

TEST_F(Discovery, AContextStaysWithinOnePlatform) {
  if (!simulates(sim::Api::opencl)) GTEST_SKIP() << needs_coarse;
  EXPECT_TRUE(passes(two_platforms, "gpu,gpu"));
}

}  // namespace
}  // namespace capstan::conformance
