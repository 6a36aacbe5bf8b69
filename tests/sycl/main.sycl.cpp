// Usage: sycl_test capstan|stock [GTEST_OPTION...]
// Runs nothing unless every platform is from the adapter named.

#include "support.hpp"

#include <iostream>
#include <string_view>

namespace {

std::string_view claimed_adapter;

bool is_on_claimed_adapter() {
  const std::vector<sycl::device> devices = sycl::device::get_devices();
  for (const sycl::device& device : devices) {
    const std::string platform = device.get_platform().get_info<sycl::info::platform::name>();
    std::cout << "Device: " << device.get_info<sycl::info::device::name>() << " (" << platform << ")\n";
    if (platform.starts_with("Capstan") != capstan::sycl_test::is_on_capstan()) return false;
  }
  return !devices.empty();
}

}  // namespace

bool capstan::sycl_test::is_on_capstan() { return claimed_adapter == "capstan"; }

int main(int argc, char** argv) try {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A driver does not survive a fork.
  testing::InitGoogleTest(&argc, argv);
  if (argc == 2) claimed_adapter = argv[1];
  if (claimed_adapter != "capstan" && claimed_adapter != "stock") {
    throw std::runtime_error{"one argument names the adapter: capstan or stock"};
  }
  if (!is_on_claimed_adapter()) throw std::runtime_error{"there is no device, or one from another adapter"};
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << "sycl_test: " << error.what() << '\n';
  return 2;
}
