// What needs a process of its own: exit, and the settings that the driver reads when it loads.

#include "drivers/coarse/tests/fixture.hpp"

#include <cstdlib>
#include <thread>

namespace capstan::sim::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): exiting and the environment are what these tests are about.

class CoarseProcess : public Coarse {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Loads the driver, in the child process, with one setting.
  void start(const char* variable = "CAPSTAN_SIM_LEAKS", const char* value = "ignore") {
    setenv(variable, value, 1);
    Coarse::SetUp();
  }

  /// Runs `body` in a fresh process, where a failed expectation gives a status of its own.
  static void expect_exit(int status, const char* message, const std::function<void()>& body) {
    EXPECT_EXIT((body(), std::exit(HasFailure() ? 99 : 0)), testing::ExitedWithCode(status), message);
  }
};

TEST_F(CoarseProcess, AViolationThatIsNotTakenFailsTheProcess) {
  expect_exit(1, "violation: an unmap: .* is not mapped", [&] {
    start();
    unmap(allocate());
  });
}

TEST_F(CoarseProcess, LeaksFailTheProcessOnRequest) {
  expect_exit(1, "leaked allocation: 1, context: 1, queue: 2 \\(4 bytes\\)", [&] {
    start("CAPSTAN_SIM_LEAKS", "fail");
    allocate();
  });
  expect_exit(0, "", [&] {
    start("CAPSTAN_SIM_LEAKS", "fail");
    allocate();
    TearDown();
  });
}

TEST_F(CoarseProcess, ExitIsCleanWithAnEndlessKernelAndAClosedGate) {
  expect_exit(0, "", [&] {
    start();
    marker(other_queue, {make_gate()});
    cl_event endless = launch(make_kernel("spin", {allocate()}));
    EXPECT_CL(clFlush(queue));
    EXPECT_CL(clFlush(other_queue));
    while (status_of(endless) == CL_SUBMITTED) std::this_thread::yield();
  });
}

TEST_F(CoarseProcess, ABadSettingListsTheGoodOnes) {
  expect_exit(1, "takes working, stuck", [&] { start("CAPSTAN_SIM_USER_EVENTS", "jammed"); });
}

TEST_F(CoarseProcess, WithStuckUserEventsOnlyCompleteOnesMayBeAwaited) {
  expect_exit(0, "", [&] {
    start("CAPSTAN_SIM_USER_EVENTS", "stuck");
    cl_event gate = make_gate();
    marker(queue, {gate});
    expect_violation("would never wake");
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(wait(marker(queue, {gate})));
  });
}

TEST_F(CoarseProcess, PlatformsCanBeEmptyBrokenOrWithoutSvm) {
  expect_exit(0, "", [] {
    setenv("CAPSTAN_SIM_PLATFORMS", "empty,broken,nosvm,gpu", 1);
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    std::array<cl_platform_id, 4> platforms{};
    EXPECT_CL(clGetPlatformIDs(4, platforms.data(), nullptr));
    cl_device_id device = nullptr;
    cl_device_svm_capabilities svm = 0;
    const auto query_svm = [&](cl_platform_id of) {
      const cl_int status = clGetDeviceIDs(of, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
      if (status != CL_SUCCESS) return status;
      return clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, nullptr);
    };
    EXPECT_EQ(query_svm(platforms[0]), CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(query_svm(platforms[1]), CL_OUT_OF_HOST_MEMORY);
    EXPECT_EQ(query_svm(platforms[2]), CL_INVALID_VALUE);
    EXPECT_CL(query_svm(platforms[3]));
    EXPECT_EQ(svm, cl_device_svm_capabilities{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER});
  });
}

TEST_F(CoarseProcess, WithoutSpirvThereAreNoSubGroupsEither) {
  expect_exit(0, "", [&] {
    start("CAPSTAN_SIM_SPIRV", "0");
    cl_int status = 0;
    EXPECT_EQ(clCreateProgramWithIL(context, "code", 4, &status), nullptr);
    EXPECT_EQ(status, CL_INVALID_OPERATION);
    EXPECT_EQ(device_info<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS), 0U);
  });
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace capstan::sim::test
