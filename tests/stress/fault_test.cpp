// Each chapter, with a mishap at its first driver call, then at its second, and so on.
#include "chapters.hpp"
#include "scale.hpp"
#include "support/fixture.hpp"

#include <algorithm>
#include <cstdio>
#include <limits>

namespace capstan::stress {
namespace {

struct Mishap {
  void (*arm)(sim::Control&, std::uint64_t nth);
  std::vector<Errc> codes;  ///< What a chapter may throw. Its own driver calls are in callbacks.
  bool is_survived;         ///< Whether the same objects work afterwards.
};

Mishap failed_call() {
  return {[](sim::Control& simulator, std::uint64_t nth) { simulator.fail_nth_call(nth); },
          {Errc::out_of_memory, Errc::callback_failed},
          true};
}

Mishap two_failed_calls() {
  return {[](sim::Control& simulator, std::uint64_t nth) { simulator.fail_nth_call(nth, 2); },
          {Errc::out_of_memory, Errc::callback_failed},
          true};
}

/// OpenCL has no code for it. Without a queue to ask, it looks like a lack of resources.
Mishap lost_device() {
  return {[](sim::Control& simulator, std::uint64_t nth) { simulator.lose_device_at_call(nth); },
          {Errc::device_lost, Errc::driver_error, Errc::out_of_memory, Errc::callback_failed},
          false};
}

/// False if the chapter has fewer than `nth` calls.
bool play_with(const Chapter& chapter, const Mishap& mishap, std::uint64_t nth) {
  const DriverAudit audit;
  sim::Control& simulator = *audit.simulator;
  Stage stage;
  stage.on_begin([&] { mishap.arm(simulator, nth); });
  const std::optional<Error> thrown = error_of([&] { chapter.play(stage); });
  const std::optional<Error> late = stage.settle();
  const bool has_fired = simulator.failure_fired();
  simulator.clear_failures();

  if (!has_fired) {
    for (const std::optional<Error>& error : {thrown, late}) EXPECT_FALSE(error) << error->what();
    return false;
  }
  if (thrown) {
    EXPECT_EQ(std::ranges::count(mishap.codes, thrown->code()), 1)
        << to_string(thrown->code()) << ": " << thrown->what();
  }
  if (mishap.is_survived) {
    stage.settle();  // The mishap may have cut the last one short.
    const std::optional<Error> again = error_of([&] { chapter.play(stage); });
    for (const std::optional<Error>& error : {again, stage.settle()})
      EXPECT_FALSE(error) << "afterwards: " << error->what();
  }
  return true;
}

void sweep(const Chapter& chapter, const Mishap& mishap) {
  play_with(chapter, mishap, std::numeric_limits<std::uint32_t>::max());  // Fills the caches.
  std::uint64_t nth = 1;
  for (; !testing::Test::HasFailure(); ++nth) {
    SCOPED_TRACE("at call " + std::to_string(nth));
    if (!play_with(chapter, mishap, nth)) break;
  }
  std::printf("%s: %ju calls\n", chapter.name, std::uintmax_t{nth - 1});
}

class Faults : public testing::TestWithParam<Chapter> {
 protected:
  void SetUp() override {
    if (DriverAudit{}.simulator == nullptr) GTEST_SKIP() << "needs a simulated driver";
  }
};

TEST_P(Faults, AnyOneCallMayFail) { sweep(GetParam(), failed_call()); }

TEST_P(Faults, TheDeviceMayBeLostAtAnyCall) { sweep(GetParam(), lost_device()); }

TEST_P(Faults, AnyTwoCallsInARowMayFail) {
  if (scale() == 1) GTEST_SKIP() << "needs CAPSTAN_STRESS_SCALE above 1";
  sweep(GetParam(), two_failed_calls());
}

INSTANTIATE_TEST_SUITE_P(, Faults, testing::ValuesIn(chapters().begin(), chapters().end()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace capstan::stress
