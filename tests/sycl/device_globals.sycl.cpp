#include "support.hpp"

#include <string>
#include <string_view>

namespace capstan::sycl_test {
namespace {

experimental::device_global<int[4]> behind_pointer;
experimental::device_global<int[4], decltype(experimental::properties{experimental::device_image_scope})>
    in_image;

class DeviceGlobals : public Case {
 protected:
  /// SYCL has no query for them, so only a refusal shows that a driver lacks them. Intel's and Level Zero
  /// have them.
  void SetUp() override {
    const std::string platform = device.get_platform().get_info<sycl::info::platform::name>();
    if (device.get_backend() == sycl::backend::ext_oneapi_level_zero) return;
    if (platform.find("Intel") != std::string::npos) return;
    try {
      int first = 0;
      in_order_queue(device).memcpy(&first, in_image, sizeof first).wait();
    } catch (const sycl::exception& error) {
      ASSERT_NE(std::string_view{error.what()}.find("UNSUPPORTED_FEATURE"), std::string::npos)
          << error.what();
      GTEST_SKIP() << "needs a driver that gives the host a program's variables";
    }
  }

  template <auto& Global>
  void expect_kept_between_kernels_and_copies() {
    const auto accumulate = [&] {
      queue.single_task([] {
        for (int i = 0; i < 4; ++i) Global[i] += i;
      });
    };
    const Values middle{50, 60};
    Values result(4);
    accumulate();
    queue.memcpy(Global, middle.data(), 2 * sizeof(int), sizeof(int));
    accumulate();
    queue.memcpy(result.data(), Global).wait_and_throw();
    EXPECT_EQ(result, (Values{0, 51, 62, 6}));
  }
};

TEST_F(DeviceGlobals, OneInUsmStartsAtZeroAndKeepsItsValue) {
  expect_kept_between_kernels_and_copies<behind_pointer>();
}

TEST_F(DeviceGlobals, OneInTheImageStartsAtZeroAndKeepsItsValue) {
  expect_kept_between_kernels_and_copies<in_image>();
}

}  // namespace
}  // namespace capstan::sycl_test
