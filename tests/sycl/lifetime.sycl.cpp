#include "drivers/control.hpp"
#include "support.hpp"

#include <chrono>

namespace capstan::sycl_test {
namespace {

class Lifetime : public Case {};

// The loader sees only whether libsycl releases its handles, and not what the adapter does then.
TEST_F(Lifetime, ADroppedContextLeavesNothingInTheDriver) {
  const sim::Control* control = sim::Control::find();
  if (control == nullptr) GTEST_SKIP() << "needs a simulated driver, which counts its objects";
  // The first such queue gives the device a clock, which it keeps.
  make_queue(device, sycl::property::queue::enable_profiling{});
  const std::size_t before = control->live_objects().total();
  {
    const sycl::context own{context.get_devices()};
    sycl::queue first{own, device, sycl::property::queue::enable_profiling{}};
    sycl::queue last{own, own.get_devices().back(), sycl::property::queue::in_order{}};
    const Usm<> data = upload(first, all(1), Kind::shared);
    step(first, data.get(), 3, {step(first, data.get(), 2)}).wait();
    EXPECT_EQ(seen_at(data.get()), ramp(6, 4));

    sycl::buffer<int> buffer{count};
    first.submit([&](sycl::handler& handler) { handler.fill(sycl::accessor{buffer, handler}, 1); });
    step(last, buffer, 2);
    EXPECT_EQ(contents(buffer), ramp(2));
    EXPECT_GT(control->live_objects().total(), before);
  }
  EXPECT_TRUE(control->wait_until_live_objects(before, std::chrono::seconds{20}))
      << control->live_objects().describe() << " are more than " << before;
}

}  // namespace
}  // namespace capstan::sycl_test
