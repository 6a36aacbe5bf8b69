#include "support.hpp"

#include <algorithm>
#include <stdexcept>

namespace capstan::sycl_test {
namespace {

class HostTasks : public Case {};

TEST_F(HostTasks, OneBetweenTwoKernelsReadsAndWritesSharedMemory) {
  const Usm<> data = upload(queue, all(1), Kind::shared);
  Values seen;
  step(queue, data.get(), 2);
  queue.submit([&](sycl::handler& handler) {
    handler.host_task([&] {
      seen = seen_at(data.get());
      std::fill_n(data.get(), count, 10);
    });
  });
  step(queue, data.get(), 3).wait();
  EXPECT_EQ(seen, ramp(2));
  EXPECT_EQ(seen_at(data.get()), ramp(30));
}

TEST_F(HostTasks, OneBetweenTwoKernelsReadsAndWritesABuffer) {
  sycl::queue unordered = make_queue(device);
  const Values ones = all(1);
  sycl::buffer<int> buffer{ones.data(), count};
  step(unordered, buffer, 2);
  unordered.submit([&](sycl::handler& handler) {
    const sycl::accessor data{buffer, handler, sycl::read_write_host_task};
    handler.host_task([=] {
      for (int& value : data) value += 10;
    });
  });
  step(unordered, buffer, 3);
  EXPECT_EQ(contents(buffer), ramp(36, 4));
}

TEST_F(HostTasks, ABlockedOneHoldsBackItsQueueAndNoOther) {
  sycl::queue other = in_order_queue(device);
  const Usm<> held = upload(queue, all(1));
  const Usm<> unheld = upload(other, all(1));
  Gate gate{queue};
  const sycl::event behind = step(queue, held.get(), 2);

  step(other, unheld.get(), 3);
  EXPECT_EQ(download(other, unheld.get()), ramp(3));
  EXPECT_FALSE(is_complete(behind));
  gate.open();
  EXPECT_EQ(download(queue, held.get()), ramp(2));
}

TEST_F(HostTasks, AnExceptionReachesTheHandlerAndTheQueueGoesOn) {
  const Usm<> data = upload(queue, all(1));
  queue.submit(
      [](sycl::handler& handler) { handler.host_task([] { throw std::domain_error{"from a task"}; }); });
  EXPECT_THROW(queue.wait_and_throw(), std::domain_error);
  step(queue, data.get(), 2);
  EXPECT_EQ(download(queue, data.get()), ramp(2));
}

}  // namespace
}  // namespace capstan::sycl_test
