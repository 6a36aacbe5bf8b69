// Failures injected into the simulated driver.
#include "support/fixture.hpp"
#include "support/gates.hpp"
#include "support/store_program.hpp"

#include <algorithm>

namespace capstan::conformance {
namespace {

class DriverFailures : public SimulatedCase {
 protected:
  /// Runs `attempt` with its first driver call failing, then its second, and so on until none is left.
  /// `attempt` may throw `Error`. `afterwards` runs with a sound driver.
  void fail_each_call(const std::function<void()>& attempt, const std::function<void()>& afterwards) {
    for (std::uint64_t nth = 1; !HasFailure(); ++nth) {
      SCOPED_TRACE("with call " + std::to_string(nth) + " failing");
      simulator->fail_nth_call(nth);
      const std::optional<Error> error = error_of(attempt);
      const bool fired = simulator->failure_fired();
      simulator->clear_failures();
      afterwards();
      for (const std::string& violation : simulator->take_violations()) ADD_FAILURE() << violation;
      if (fired) continue;
      EXPECT_FALSE(error) << error->what();
      EXPECT_GT(nth, 5U);
      return;
    }
  }

  /// Waits for all work, and takes the failures that it may still have to report.
  void drain() const {
    error_of([&] { device.finish(); });
    EXPECT_NO_THROW(device.finish());
  }

  const Allocation<Word> words = make_words(MemoryKind::shared, 40);
};

/// For maps, and for commands that fail while their device lives on. Level Zero has neither.
class OpenclFailures : public DriverFailures {
 protected:
  void SetUp() override {
    if (!simulates(sim::Api::opencl)) GTEST_SKIP() << needs_coarse;
  }
};

TEST_F(DriverFailures, ACallThatTheDriverRefusesNamesItAndChangesNothing) {
  const auto scratch = make_words(MemoryKind::shared, 7);
  const auto launch = [&] { add(queue, words, 1); };
  std::map<std::string, std::function<void()>> commands{
      {names().launch, launch},
      {names().set_pointer, [&] { add(queue, scratch.span().subspan(1), 1); }},
      {names().copy, [&] { queue.copy(words.data(), scratch.data(), length); }},
      {names().fill, [&] { queue.fill(words.data(), 0, length); }},
  };
  if (simulates(sim::Api::opencl)) commands["clEnqueueSVMUnmap"] = launch;
  for (const auto& [call, command] : commands) {
    SCOPED_TRACE(call);
    simulator->fail_call(call, 1, names().out_of_resources);
    const std::optional<Error> error = error_of(command);
    ASSERT_TRUE(error);
    EXPECT_EQ(error->driver_code(), names().out_of_resources);
    EXPECT_TRUE(contains(error->what(), call));
    EXPECT_TRUE(all_are(words, 40));
    EXPECT_TRUE(all_are(scratch, 7));
    EXPECT_TRUE(is_usable(queue));
  }
}

TEST_F(OpenclFailures, AWaitWhoseMapFailsThrowsAndTheNextOneReturnsTheMemory) {
  add(queue, words, 2);
  simulator->fail_call("clEnqueueSVMMap", 1, names().out_of_resources);
  EXPECT_ERROR(Errc::driver_error, queue.finish());
  queue.finish();
  EXPECT_TRUE(all_are(words, 42));
}

TEST_F(OpenclFailures, ALaunchThatFailsAsItRunsFailsItsEventAndSkipsTheCallbackBehindIt) {
  const Queue other{device};
  Event failed;
  simulator->fail_next_launch();
  add(queue, words, 1, Route::argument, {.signal = &failed});
  queue.callback([] { ADD_FAILURE() << "the callback ran"; });
  other.wait(failed);
  EXPECT_ERROR(Errc::execution_failed, queue.finish());
  EXPECT_ERROR(Errc::execution_failed, other.finish());
  EXPECT_ERROR(Errc::execution_failed, failed.wait());
  EXPECT_ERROR(Errc::execution_failed, failed.query());
  EXPECT_TRUE(all_are(words, 40));
  EXPECT_TRUE(is_usable(queue));
  EXPECT_TRUE(is_usable(other));
}

TEST_F(OpenclFailures, EveryWaitReportsALaunchThatFailedAsItRan) {
  for (const WayToWait& way : ways_to_wait) {
    SCOPED_TRACE(way.name);
    Event failed;
    simulator->fail_next_launch();
    add(queue, words, 1, Route::argument, {.signal = &failed});
    EXPECT_ERROR(Errc::execution_failed, way.wait(queue));
    EXPECT_TRUE(is_usable(queue));
  }
}

TEST_F(OpenclFailures, AFailedLaunchAtTheEndOfAQueueIsReportedOnce) {
  Event failed;
  simulator->fail_next_launch();
  add(queue, words, 1, Route::argument, {.signal = &failed});
  EXPECT_ERROR(Errc::execution_failed, queue.finish());
  for (const WayToWait& way : ways_to_wait) EXPECT_NO_THROW(way.wait(queue)) << way.name;
  queue.callback([&] { add_on_host(words, 2); });
  queue.finish();
  EXPECT_TRUE(all_are(words, 42));
  EXPECT_ERROR(Errc::execution_failed, failed.wait());
}

TEST_F(OpenclFailures, AFailedLaunchOfADroppedQueueIsReportedOnce) {
  Event failed;
  simulator->fail_next_launch();
  add(Queue{device}, words, 1, Route::argument, {.signal = &failed});
  EXPECT_ERROR(Errc::execution_failed, failed.wait());
  EXPECT_NO_THROW(device.finish());
}

TEST_F(OpenclFailures, AFailedLaunchFailsTheQueueOfACommandThatWaitsForIt) {
  const Queue other{device};
  for (const WayToWait& way : ways_to_wait) {
    SCOPED_TRACE(way.name);
    Event failed;
    Word result = 0;
    simulator->fail_next_launch();
    add(queue, words, 1, Route::argument, {.signal = &failed});
    other.copy(&result, words.data(), 1, {.after = {failed}});
    EXPECT_ERROR(Errc::execution_failed, way.wait(other));
    EXPECT_ERROR(Errc::execution_failed, failed.wait());
    EXPECT_TRUE(is_usable(other));
    EXPECT_TRUE(all_are(words, 40));
  }
}

TEST_F(OpenclFailures, AFailedLaunchThatOtherCommandsFollowIsReportedByItsEventAlone) {
  Event failed;
  simulator->fail_next_launch();
  add(queue, words, 1, Route::argument, {.signal = &failed});
  add(queue, words, 2);
  EXPECT_NO_THROW(queue.finish());
  EXPECT_ERROR(Errc::execution_failed, failed.wait());
  EXPECT_TRUE(all_are(words, 42));
  EXPECT_TRUE(is_usable(queue));
}

TEST_F(OpenclFailures, ACommandThatTheDriverRefusesMidwayFailsTheNextWaitAndReturnsItsMemory) {
  // OpenCL takes no such slice pitch, so each slice is a call.
  constexpr Pitch pitch{2 * sizeof(Word), 9 * sizeof(Word)};
  const auto source = make_words(MemoryKind::device, 42);
  const auto target = make_words(MemoryKind::shared, 0);
  Event failed;
  simulator->fail_call(names().copy_region, 3, names().out_of_resources);
  queue.copy_region(target.data(), pitch, source.data(), pitch, {sizeof(Word), 4, 4}, {.signal = &failed});
  EXPECT_ERROR_SAYING(Errc::driver_error, names().copy_region, queue.finish());
  EXPECT_ERROR(Errc::driver_error, failed.wait());
  EXPECT_EQ(std::ranges::count(target, 42U), 2 * 4);
  EXPECT_TRUE(is_usable(queue));
}

TEST_F(DriverFailures, ARegionCopyThatTheDriverRefusesFailsTheNextWait) {
  const auto source = make_words(MemoryKind::device, 42);
  constexpr Pitch pitch{2 * sizeof(Word)};
  simulator->fail_call(names().copy_region, 1, names().out_of_resources);
  queue.copy_region(words.data(), pitch, source.data(), pitch, {sizeof(Word), length / 2});
  const std::optional<Error> error = error_of([&] { queue.finish(); });
  ASSERT_TRUE(error);
  EXPECT_TRUE(contains(error->what(), names().copy_region));
  EXPECT_TRUE(all_are(words, 40));
  EXPECT_TRUE(is_usable(queue));
}

TEST_F(DriverFailures, ALaunchThatLosesTheDeviceFailsEveryWaitAndSkipsTheCallbackBehindIt) {
  if (!simulates(sim::Api::level_zero)) GTEST_SKIP() << needs_level_zero;
  const Queue other{device};
  Event failed;
  UserEvent start;
  simulator->fail_next_launch();
  add(queue, words, 1, Route::argument, {.after = {start}, .signal = &failed});
  queue.callback([] { ADD_FAILURE() << "the callback ran"; });
  other.wait(failed);
  start.signal();
  EXPECT_ERROR(Errc::device_lost, queue.finish());
  EXPECT_ERROR(Errc::device_lost, other.finish());
  EXPECT_ERROR(Errc::device_lost, failed.wait());
  EXPECT_ERROR(Errc::device_lost, add(queue, words, 1));
}

TEST_F(DriverFailures, ALostDeviceWakesEveryWaiterAndRefusesWork) {
  for (const WayToWait& way : ways_to_wait) {
    SCOPED_TRACE(way.name);
    Workbench doomed{fresh_device()};
    const auto memory = doomed.make_words(MemoryKind::shared, 0);
    doomed.add(doomed.queue, memory, 1);
    Hold hold{doomed.queue};
    doomed.add(doomed.queue, memory, 1);
    doomed.queue.callback([] { ADD_FAILURE() << "the callback ran"; });
    on_threads(3, [&](unsigned thread) {
      if (thread == 0) {
        simulator->lose_device();
        hold.release();
      } else {
        EXPECT_THROW(way.wait(doomed.queue), Error);
      }
    });
    EXPECT_ERROR(Errc::device_lost, way.wait(doomed.queue));
    EXPECT_ERROR(Errc::device_lost, [&] {
      doomed.add(doomed.queue, memory, 1);
      doomed.queue.finish();
    }());
    simulator->restore_device();
  }
  Workbench successor{fresh_device()};
  EXPECT_TRUE(successor.is_usable(successor.queue));
}

TEST_F(DriverFailures, AnyOneCallMayFailWhileSettingUp) {
  const auto set_up_and_run = [] { EXPECT_EQ(stored_by(store_program(fresh_device())), 42U); };
  set_up_and_run();
  fail_each_call(set_up_and_run, [] {});
}

TEST_F(DriverFailures, AnyOneCallMayFailAmongCommandsCallbacksAndWaits) {
  const Queue other{device};
  const auto scratch = make_words(MemoryKind::device, 0);
  std::vector<Word> result(length);
  kernel("add_through_struct");
  kernel("add");
  fail_each_call(
      [&] {
        Event turn;
        add(queue, words, 1);
        queue.callback([&] { add_on_host(words, 10); });
        add(queue, words, 100, Route::any, {.signal = &turn});
        other.copy(scratch.data(), words.data(), length, {.after = {turn}});
        other.fill_bytes(scratch.data(), std::array<std::byte, 3>{}, 3 * sizeof(Word));
        other.copy(result.data(), scratch.data(), length, {.signal = &turn});
        turn.wait();
        EXPECT_TRUE(all_are(words, 151));
        EXPECT_TRUE(all_are(std::span{result}.first(3), 0));
        EXPECT_TRUE(all_are(std::span{result}.subspan(3), 151));
      },
      [&] {
        drain();
        std::ranges::fill(result, 1);
        std::ranges::fill(words, 39);
        add(queue, words, 1);
        queue.finish();
        EXPECT_TRUE(all_are(words, 40));
      });
}

}  // namespace
}  // namespace capstan::conformance
