#include "support.hpp"

#include <array>
#include <chrono>
#include <cstdint>

namespace capstan::sycl_test {
namespace {

class Profiling : public Case {
 protected:
  struct Times {
    std::uint64_t submit;
    std::uint64_t start;
    std::uint64_t end;
  };

  static Times times_of(const sycl::event& event) {
    namespace info = sycl::info::event_profiling;
    return {event.get_profiling_info<info::command_submit>(), event.get_profiling_info<info::command_start>(),
            event.get_profiling_info<info::command_end>()};
  }

  sycl::queue timed =
      make_queue(device, {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}});
};

TEST_F(Profiling, CommandsFollowOneAnotherWithinTheTimeThatTheHostSaw) {
  const Usm<> data = allocate(timed, Kind::device);
  Values result(count);
  const auto before = std::chrono::steady_clock::now();
  const std::array events{timed.fill(data.get(), 1, count), step(timed, data.get(), 2),
                          timed.copy(data.get(), result.data(), count)};
  timed.wait();
  const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - before;

  std::uint64_t last_end = 0;
  for (const sycl::event& event : events) {
    const Times times = times_of(event);
    EXPECT_LE(times.submit, times.start);
    EXPECT_LE(last_end, times.start);
    EXPECT_LE(times.start, times.end);
    last_end = times.end;
  }
  EXPECT_LT(times_of(events[1]).start, times_of(events[1]).end);
  EXPECT_LE(last_end - times_of(events[0]).start, static_cast<std::uint64_t>(elapsed.count()));
  EXPECT_EQ(result, ramp(2));
}

TEST_F(Profiling, AQueueWithoutItHasNoTimes) {
  const Usm<> data = upload(queue, all(1));
  sycl::event event = step(queue, data.get(), 2);
  event.wait();
  EXPECT_EQ(error_of([&] { times_of(event); }), sycl::errc::invalid);
}

TEST_F(Profiling, TagsEncloseAKernel) {
  const Usm<> data = upload(timed, all(1));
  const sycl::event before = experimental::submit_profiling_tag(timed);
  const sycl::event kernel = step(timed, data.get(), 2);
  const sycl::event after = experimental::submit_profiling_tag(timed);
  timed.wait();
  EXPECT_LE(times_of(before).end, times_of(kernel).start);
  EXPECT_LE(times_of(kernel).end, times_of(after).end);
}

TEST_F(Profiling, TagsNeedNoProfilingQueue) {
  SKIP_ON_STOCK("records no timestamps");
  ASSERT_TRUE(device.has(sycl::aspect::ext_oneapi_queue_profiling_tag));
  for (sycl::queue untimed : {queue, make_queue(device)}) {
    const Usm<> data = upload(untimed, all(1));
    const sycl::event before = experimental::submit_profiling_tag(untimed);
    const sycl::event kernel = step(untimed, data.get(), 2);
    sycl::event after = experimental::submit_profiling_tag(untimed);
    after.wait();
    EXPECT_TRUE(is_complete(kernel));
    EXPECT_LT(times_of(before).end, times_of(after).end);
    EXPECT_LE(times_of(after).submit, times_of(after).end);
  }
}

}  // namespace
}  // namespace capstan::sycl_test
