#include "backends/wrapping_clock.hpp"

#include <gtest/gtest.h>

namespace capstan::backend {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// A timer of 50 ns ticks, whose 20 bits wrap about every 52 ms.
class Wrapping : public testing::TestWithParam<std::uint64_t> {
 protected:
  /// The times of a command that ends `at` on the host, and was known to be pending `margin` before.
  EventTimes observe(nanoseconds at, nanoseconds duration = 0ns, nanoseconds margin = 0ns) {
    const auto stamp = [](nanoseconds time) {
      constexpr std::uint64_t garbage = std::uint64_t{0xABC} << 20U;
      return ((GetParam() + static_cast<std::uint64_t>(time / 50ns)) & 0xFFFFFU) | garbage;
    };
    return clock_.unwrap(stamp(at - duration), stamp(at), WrappingClock::HostTime{at - margin});
  }

 private:
  WrappingClock clock_{50.0, 20};
};

TEST_P(Wrapping, ACommandThatSpansAWrapKeepsItsDuration) {
  for (nanoseconds at = 1s; at < 1200ms; at += 7ms) {
    const EventTimes times = observe(at, 40ms);
    EXPECT_EQ(times.end - times.start, 40ms);
  }
}

TEST_P(Wrapping, ManyWrapsAreCountedInEitherOrderAndDespiteLooseBounds) {
  const nanoseconds middle = observe(1h, 0ns, 20ms).end;
  EXPECT_EQ(observe(2h).end - middle, 1h);
  EXPECT_EQ(observe(1h + 3ms, 0ns, 25ms).end - middle, 3ms);
  const nanoseconds early = observe(1s).end;
  EXPECT_EQ(middle - early, 1h - 1s);
  EXPECT_GT(early, 0ns);
}

INSTANTIATE_TEST_SUITE_P(FromAnyStart, Wrapping, testing::Values(0, 0x7FFFF, 0xFFFFF));

TEST(WideTimer, NeedsNoHelpFromTheHost) {
  WrappingClock clock{1.0, 64};
  const EventTimes first = clock.unwrap(1000, 3000, WrappingClock::HostTime{1s});
  const EventTimes second = clock.unwrap(5000, 9'000'000'003'000, WrappingClock::HostTime{1s});
  EXPECT_EQ(first.end - first.start, 2us);
  EXPECT_EQ(second.end - first.end, 9000s);
  EXPECT_GT(clock.refresh_interval(), 0ns);
}

}  // namespace
}  // namespace capstan::backend
