#include "core/trace/clock_offset.hpp"

#include <gtest/gtest.h>

namespace capstan::core {
namespace {

using namespace std::chrono_literals;
using HostTime = Activity::Time;

TEST(ClockOffset, TheCommandThatStartedSoonestSetsIt) {
  ClockOffset offset;
  EXPECT_FALSE(offset.is_known());
  // The host is 100 s ahead. The commands start 5 ms, 0 ms and 5 ms after their submission.
  offset.observe({5ms, 6ms}, HostTime{100s}, HostTime{101s});
  EXPECT_TRUE(offset.is_known());
  EXPECT_EQ(offset.to_host(5ms), HostTime{100s});
  offset.observe({10ms, 11ms}, HostTime{100s + 10ms}, HostTime{101s});
  offset.observe({25ms, 26ms}, HostTime{100s + 20ms}, HostTime{101s});
  EXPECT_EQ(offset.to_host(25ms), HostTime{100s + 25ms});
}

TEST(ClockOffset, NoCommandEndsAfterItWasSeenEvenIfTheDevicesClockJumps) {
  ClockOffset offset;
  offset.observe({0s, 1s}, HostTime{100s}, HostTime{101s});
  offset.observe({500s, 501s}, HostTime{102s}, HostTime{104s});
  EXPECT_EQ(offset.to_host(501s), HostTime{104s});
}

TEST(ClockOffset, ItFollowsAClockThatDriftsEitherWay) {
  for (const auto drift : {-40us, 40us}) {
    ClockOffset offset;
    for (int second = 0; second < 1000; ++second) {
      const HostTime now{1s * second};
      const auto start = 5000s + (1s + drift) * second;
      offset.observe({start, start + 1ms}, now, now + 20ms);
      ASSERT_EQ(offset.to_host(start), now);
    }
  }
}

}  // namespace
}  // namespace capstan::core
