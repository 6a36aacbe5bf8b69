// What needs a process of its own: crashes, exit, and the settings that are read at the start.

#include "drivers/level_zero/tests/fixture.hpp"

#include <gmock/gmock-matchers.h>

#include <cstdlib>
#include <iostream>

namespace capstan::sim::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): exiting and the environment are what these tests are about.

class Process : public LevelZero {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Loads the driver, in the child process, with one setting.
  void start(const char* variable = "CAPSTAN_SIM_LEAKS", const char* value = "ignore") {
    setenv(variable, value, 1);
    LevelZero::SetUp();
  }

  /// Runs `body` in a fresh process, where a failed expectation gives a status of its own. Gives what the
  /// process wrote to stderr.
  static std::string errors_of(int status, const std::function<void()>& body) {
    std::string errors;
    const auto keep = testing::Truly([&](const std::string& text) {
      errors = text;
      return true;
    });
    EXPECT_EXIT((body(), std::exit(HasFailure() ? 99 : 0)), testing::ExitedWithCode(status), keep);
    return errors;
  }

  /// The number of sub-devices of each device, with one setting.
  std::string hierarchy(const char* variable, const char* value) {
    return errors_of(0, [&] {
      start(variable, value);
      for (ze_device_handle_t device : devices) std::cerr << enumerate(zeDeviceGetSubDevices, device).size();
    });
  }
};

using testing::HasSubstr;

TEST_F(Process, AHostThatReadsDeviceMemoryCrashes) {
  const auto read_directly = [&] {
    start();
    int* data = allocate();
    write(data, {42});
    std::cerr << "reading " << std::flush << *data;
  };
  EXPECT_DEATH(read_directly(), testing::AllOf(HasSubstr("reading "), testing::Not(HasSubstr("reading 42"))));
}

TEST_F(Process, AViolationThatIsNotTakenFailsTheProcess) {
  const std::string errors = errors_of(1, [&] {
    start();
    try_event(make_pool(), 1);
  });
  EXPECT_THAT(errors, HasSubstr("rule 4:"));
}

TEST_F(Process, LeaksFailTheProcessOnRequest) {
  const std::string errors = errors_of(1, [&] {
    start("CAPSTAN_SIM_LEAKS", "fail");
    allocate();
  });
  errors_of(0, [&] {
    start("CAPSTAN_SIM_LEAKS", "fail");
    allocate();
    TearDown();
  });
  EXPECT_THAT(errors, HasSubstr("leaked allocation: 1"));
}

TEST_F(Process, ExitIsCleanWithAClosedGate) {
  errors_of(0, [&] {
    start();
    EXPECT_ZE(barrier(list, nullptr, {make_gate()}));
  });
}

TEST_F(Process, ABadSettingListsTheGoodOnes) {
  const std::string errors = errors_of(1, [&] { start("CAPSTAN_SIM_PROFILE", "ancient"); });
  EXPECT_THAT(errors, testing::AllOf(HasSubstr("current"), HasSubstr("old")));
}

TEST_F(Process, ASeedRepeatsItsOrderAndAnotherSeedHasAnother) {
  const auto order = [&](const char* seed) {
    return errors_of(0, [&] {
      start("CAPSTAN_SIM_SEED", seed);
      for (const int id : order_of_launches(list, 48)) std::cerr << id << ' ';
    });
  };
  const std::string first = order("1");
  const std::string again = order("1");
  const std::string other = order("2");
  EXPECT_EQ(first, again);
  EXPECT_NE(first, other);
}

TEST_F(Process, TheNumberOfDevicesIsASetting) { EXPECT_EQ(hierarchy("CAPSTAN_SIM_DEVICES", "1"), "2"); }

TEST_F(Process, UnderRule15AFlatHierarchyListsSubDevicesInPlaceOfTheirParent) {
  const std::string composite = hierarchy("ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE");
  const std::string flat = hierarchy("ZE_FLAT_DEVICE_HIERARCHY", "FLAT");
  EXPECT_EQ(composite, "200");
  EXPECT_EQ(flat, is_old_profile() ? "200" : "0000");
}

TEST_F(Process, UnderRule9AGlobalOffsetNeedsItsExtension) {
  errors_of(0, [&] {
    start("CAPSTAN_SIM_GLOBAL_OFFSET", "1");
    EXPECT_TRUE(has_extension(ZE_GLOBAL_OFFSET_EXP_NAME));
    int* out = allocate(ZE_MEMORY_TYPE_DEVICE, 3);
    Kernel kernel = make_kernel("describe", out);
    EXPECT_ZE(zeKernelSetGlobalOffsetExp(kernel, 5, 0, 0));
    EXPECT_ZE(launch(list, kernel));
    EXPECT_EQ(read(out + 2), 5);
  });
  errors_of(0, [&] {
    start("CAPSTAN_SIM_GLOBAL_OFFSET", "0");
    EXPECT_FALSE(has_extension(ZE_GLOBAL_OFFSET_EXP_NAME));
    expect_refusal(zeKernelSetGlobalOffsetExp(make_kernel("describe"), 5, 0, 0), 9);
  });
}

TEST_F(Process, SkippedLaunchesCompleteWithoutRunning) {
  errors_of(0, [&] {
    start("CAPSTAN_SIM_LAUNCHES", "skip");
    int* data = allocate();
    write(data, {0});
    EXPECT_ZE(launch(list, make_kernel("store", data, 42)));
    EXPECT_EQ(read(data), 0);
  });
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace capstan::sim::test
