#include "support.hpp"

namespace capstan::sycl_test {
namespace {

class Peers : public TwoDevices {};

TEST_F(Peers, ACopyGoesBetweenTwoDevicesOnTheQueueOfEither) {
  const Usm<> here = upload(queue, all(1));
  const Usm<> there = allocate(other_queue, Kind::device);
  step(queue, here.get(), 2);
  step(other_queue, there.get(), 3, {queue.copy(here.get(), there.get(), count)}).wait();
  queue.copy(there.get(), here.get(), count);
  EXPECT_EQ(download(queue, here.get()), ramp(6, 4));
}

TEST_F(Peers, HostMemoryServesBothDevices) {
  const Usm<> data = upload(queue, all(1), Kind::host);
  step(other_queue, data.get(), 3, {step(queue, data.get(), 2)}).wait();
  EXPECT_EQ(seen_at(data.get()), ramp(6, 4));
}

TEST_F(Peers, WithAccessAKernelWorksOnTheMemoryOfTheOtherDevice) {
  SKIP_ON_STOCK("has no peer access");
  // The first two devices of every test driver reach each other.
  ASSERT_TRUE(device.ext_oneapi_can_access_peer(other_device));
  const Usm<> there = upload(other_queue, all(1));
  device.ext_oneapi_enable_peer_access(other_device);
  EXPECT_NE(error_of([&] { device.ext_oneapi_enable_peer_access(other_device); }), sycl::errc::success);

  step(other_queue, there.get(), 3, {step(queue, there.get(), 2)});
  EXPECT_EQ(download(other_queue, there.get()), ramp(6, 4));

  device.ext_oneapi_disable_peer_access(other_device);
  EXPECT_NE(error_of([&] { device.ext_oneapi_disable_peer_access(other_device); }), sycl::errc::success);
}

TEST_F(Peers, AccessCanBeEnabledJustWhereItIsReported) {
  SKIP_ON_STOCK("has no peer access");
  for (sycl::device from : context.get_devices()) {
    for (const sycl::device& to : context.get_devices()) {
      if (from == to) continue;
      const bool is_enabled =
          error_of([&] { from.ext_oneapi_enable_peer_access(to); }) == sycl::errc::success;
      EXPECT_EQ(is_enabled, from.ext_oneapi_can_access_peer(to));
      if (is_enabled) from.ext_oneapi_disable_peer_access(to);
    }
  }
}

}  // namespace
}  // namespace capstan::sycl_test
