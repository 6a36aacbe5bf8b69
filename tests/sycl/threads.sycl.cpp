#include "support.hpp"

#include <functional>
#include <latch>

namespace capstan::sycl_test {
namespace {

class Threads : public Case {
 protected:
  static constexpr int rounds = 5;

  /// Calls `work(1)` to `work(4)`, which start together on a thread each.
  static void at_once(const std::function<void(int)>& work) {
    constexpr int threads = 4;
    std::latch ready{threads};
    std::vector<std::future<void>> ends;
    for (int id = 1; id <= threads; ++id) {
      ends.push_back(std::async(std::launch::async, [&, id] {
        ready.arrive_and_wait();
        work(id);
      }));
    }
    for (std::future<void>& end : ends) end.get();
  }
};

TEST_F(Threads, EachLaunchesOneKernelOnAQueueOfItsOwn) {
  at_once([&](int id) {
    for (int round = 0; round < rounds; ++round) {
      sycl::queue own = in_order_queue(device);
      const Usm<> data = upload(own, all(round));
      step(own, data.get(), id);
      EXPECT_EQ(download(own, data.get()), ramp(round * id));
    }
  });
}

TEST_F(Threads, TheyShareAQueue) {
  for (sycl::queue shared : {queue, make_queue(device)}) {
    at_once([&](int id) {
      const Usm<> data = upload(shared, all(id));
      sycl::event last;
      for (int round = 0; round < rounds; ++round) last = step(shared, data.get(), 1, {last});
      EXPECT_EQ(download(shared, data.get(), count, {last}), ramp(id, rounds));
    });
  }
}

TEST_F(Threads, TheyShareABuffer) {
  const Values zeros = all(0);
  sycl::buffer<int> buffer{zeros.data(), count};
  at_once([&](int /*id*/) {
    sycl::queue own = make_queue(device);
    for (int round = 0; round < rounds; ++round) step(own, buffer, 1);
    own.wait();  // Intel's CPU driver can hang if a busy out-of-order queue is released.
  });
  EXPECT_EQ(contents(buffer), ramp(0, 4 * rounds));
}

TEST_F(Threads, TheyWaitForOneEvent) {
  const Usm<> data = upload(queue, all(1), Kind::shared);
  const sycl::event stepped = step(queue, data.get(), 2);
  at_once([&](int /*id*/) {
    sycl::event{stepped}.wait();
    EXPECT_EQ(seen_at(data.get()), ramp(2));
  });
}

}  // namespace
}  // namespace capstan::sycl_test
