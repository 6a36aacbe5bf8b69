// Rules 6 to 8, 11 and 12: order, blocking, threads and time.

#include "drivers/level_zero/tests/fixture.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace capstan::sim::test {
namespace {

/// So many that a shuffle leaves them sorted under no seed that anyone will try.
constexpr int many_launches = 48;

using Rule6 = LevelZero;

TEST_F(Rule6, CommandsWithNothingBetweenThemFinishInAnotherOrder) {
  EXPECT_FALSE(std::ranges::is_sorted(order_of_launches(list, many_launches)));
}

TEST_F(Rule6, OnlyTheCurrentProfileHasInOrderLists) {
  const ze_result_t status = try_list(devices[0], in_order_flag);
  if (is_old_profile()) return expect_refusal(status, 6);
  ASSERT_EQ(status, ZE_RESULT_SUCCESS);
  EXPECT_TRUE(std::ranges::is_sorted(order_of_launches(made.list, many_launches)));
}

TEST_F(Rule6, OnlyTheCurrentProfileLetsTheHostWaitForAList) {
  const auto synchronize = reinterpret_cast<ze_result_t (*)(List, std::uint64_t)>(
      dlsym(RTLD_DEFAULT, "zeCommandListHostSynchronize"));
  if (synchronize == nullptr) GTEST_SKIP() << "this loader has no zeCommandListHostSynchronize";
  if (is_old_profile()) return expect_refusal(synchronize(list, 0), 6);
  int* data = allocate(ZE_MEMORY_TYPE_HOST);
  Event gate = make_gate();
  EXPECT_ZE(launch(list, make_kernel("store", data, 42), nullptr, {gate}));
  EXPECT_EQ(synchronize(list, 0), ZE_RESULT_NOT_READY);
  EXPECT_ZE(zeEventHostSignal(gate));
  EXPECT_ZE(synchronize(list, patience_ns));
  EXPECT_EQ(*data, 42);
}

using Rule7 = LevelZero;

TEST_F(Rule7, ABarrierWithNoWaitListWaitsForEverythingBeforeIt) {
  EXPECT_TRUE(
      std::ranges::is_sorted(order_of_launches(list, many_launches, [&] { EXPECT_ZE(barrier(list)); })));
}

TEST_F(Rule7, ABarrierWithAWaitListDoesNotWaitForOtherCommands) {
  Event open = make_event();
  EXPECT_ZE(zeEventHostSignal(open));
  const auto between = [&] { EXPECT_ZE(barrier(list, nullptr, {open})); };
  EXPECT_FALSE(std::ranges::is_sorted(order_of_launches(list, many_launches, between)));
}

TEST_F(Rule7, ABarrierWithAWaitListHoldsBackWhatFollows) {
  int* data = allocate();
  write(data, {0});
  Event gate = make_gate();
  Event done = make_event();
  EXPECT_ZE(barrier(other_list, nullptr, {gate}));
  EXPECT_ZE(launch(other_list, make_kernel("store", data, 42), done));
  EXPECT_EQ(read(data), 0);
  EXPECT_EQ(zeEventQueryStatus(done), ZE_RESULT_NOT_READY);
  EXPECT_ZE(zeEventHostSignal(gate));
  EXPECT_ZE(wait(done));
  EXPECT_EQ(read(data), 42);
}

using Rule8 = LevelZero;

TEST_F(Rule8, AnAppendToAListThatIsNotAsynchronousBlocksUntilItHasRun) {
  for (const auto mode : {ZE_COMMAND_QUEUE_MODE_DEFAULT, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS}) {
    List blocking = make_list(devices[0], 0, mode);
    Event gate = make_gate();
    Event done = make_event();
    const auto appends = control->calls("zeCommandListAppendBarrier");
    std::atomic<bool> opened = false;
    const std::jthread opener([&] {
      while (control->calls("zeCommandListAppendBarrier") == appends) std::this_thread::yield();
      opened = true;
      EXPECT_ZE(zeEventHostSignal(gate));
    });
    EXPECT_ZE(barrier(blocking, done, {gate}));
    EXPECT_TRUE(opened);
    EXPECT_ZE(zeEventQueryStatus(done));
  }
}

TEST_F(Rule8, ThreadsMayTakeTurnsAtAList) {
  std::mutex turn;
  const auto append = [&] {
    for (int i = 0; i < 200; ++i) {
      const std::lock_guard lock(turn);
      EXPECT_ZE(barrier(list));
    }
  };
  const std::jthread other(append);
  append();
}

TEST_F(Rule8, TwoThreadsInOneListAreCaught) {
  // A blocking append keeps the first thread inside the list until the gate opens.
  List blocking = make_list(devices[0], 0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  Event gate = make_gate();
  const auto appends = control->calls("zeCommandListAppendBarrier");
  const auto append = [&] { barrier(blocking, nullptr, {gate}); };
  {
    const std::jthread first(append);
    const std::jthread second(append);
    while (control->calls("zeCommandListAppendBarrier") < appends + 2) std::this_thread::yield();
    EXPECT_ZE(zeEventHostSignal(gate));
  }
  expect_rule(8);
}

class Timestamps : public LevelZero {
 protected:
  Event make_timed_event() {
    return event_of(make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP));
  }

  /// The event of a launch that has finished.
  Event timed_launch() {
    if (kernel_ == nullptr) kernel_ = make_kernel("store", allocate(), 1);
    Event event = make_timed_event();
    EXPECT_ZE(launch(list, kernel_, event));
    EXPECT_ZE(wait(event));
    return event;
  }

  static ze_kernel_timestamp_data_t stamps_of(Event event) {
    ze_kernel_timestamp_result_t result{};
    EXPECT_ZE(zeEventQueryKernelTimestamp(event, &result));
    return result.global;
  }

  std::uint64_t global_timestamp() {
    std::uint64_t host = 0;
    std::uint64_t device = 0;
    EXPECT_ZE(zeDeviceGetGlobalTimestamps(devices[0], &host, &device));
    return device;
  }

  std::uint64_t kernel_mask() const { return ~0ULL >> (64 - properties().kernelTimestampValidBits); }
  std::uint64_t global_mask() const { return ~0ULL >> (64 - properties().timestampValidBits); }
  double nanoseconds_per_tick() const {
    return 1e9 / static_cast<double>(properties(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2).timerResolution);
  }

  ze_result_t append_query(Event event, Events waits = {}) {
    queried = reinterpret_cast<ze_kernel_timestamp_result_t*>(allocate(ZE_MEMORY_TYPE_HOST, 8));
    return zeCommandListAppendQueryKernelTimestamps(other_list, 1, &event, queried, nullptr, nullptr,
                                                    static_cast<std::uint32_t>(waits.size()), waits.data());
  }

  ze_kernel_timestamp_result_t* queried = nullptr;

 private:
  Kernel kernel_ = nullptr;
};

using Rule11 = Timestamps;

TEST_F(Rule11, TheTimersResolutionIsNanosecondsOrHertzByTheStructureType) {
  EXPECT_NEAR(static_cast<double>(properties().timerResolution), nanoseconds_per_tick(), 1);
  EXPECT_NE(properties().timerResolution,
            properties(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2).timerResolution);
}

TEST_F(Rule11, AKernelsMaskedDurationFitsInWhatTheHostSaw) {
  timed_launch();
  const auto before = std::chrono::steady_clock::now();
  const auto [start, end] = stamps_of(timed_launch());
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - before;
  const double duration = static_cast<double>((end - start) & kernel_mask()) * nanoseconds_per_tick();
  EXPECT_GT(duration, 0);
  EXPECT_LE(duration, elapsed.count());
}

TEST_F(Rule11, KernelAndGlobalTimestampsDoNotCompare) {
  EXPECT_NE(kernel_mask(), global_mask());
  const std::uint64_t mask = kernel_mask() & global_mask();
  // On one clock, a launch would always start between readings taken before and after it.
  bool always_between = true;
  for (int i = 0; i < 20 && always_between; ++i) {
    const std::uint64_t before = global_timestamp();
    const std::uint64_t start = stamps_of(timed_launch()).kernelStart;
    always_between = ((start - before) & mask) <= ((global_timestamp() - before) & mask);
  }
  EXPECT_FALSE(always_between);
}

TEST_F(Rule11, KernelTimestampsWrapOncePerPeriod) {
  const std::chrono::duration<double, std::nano> period = control->timestamp_period();
  EXPECT_NEAR(static_cast<double>(kernel_mask()) * nanoseconds_per_tick() / period.count(), 1, 0.01);
  ASSERT_LT(period, std::chrono::seconds(5));
  std::uint64_t previous = 0;
  for (int sample = 0; sample < 100; ++sample) {
    const std::uint64_t now = stamps_of(timed_launch()).kernelStart & kernel_mask();
    if (now < previous) return;
    previous = now;
    std::this_thread::sleep_for(period / 16);  // What is tested is the passing of time.
  }
  FAIL() << "the timestamps never went back";
}

using Rule12 = Timestamps;

TEST_F(Rule12, AnAppendedQueryThatWaitsForItsEventAgreesWithTheHosts) {
  Event event = make_timed_event();
  EXPECT_ZE(launch(list, make_kernel("store", allocate(), 1), event));
  EXPECT_ZE(append_query(event, {event}));
  EXPECT_ZE(finish(other_list));
  EXPECT_EQ(queried->global.kernelStart, stamps_of(event).kernelStart);
  EXPECT_EQ(queried->global.kernelEnd, stamps_of(event).kernelEnd);
  EXPECT_ZE(zeEventHostReset(event));
}

TEST_F(Rule12, AnAppendedQueryOfAnUnsignalledEventIsCaught) {
  Event event = make_timed_event();
  EXPECT_ZE(launch(list, make_kernel("store", allocate(), 1), event, {make_gate()}));
  append_query(event);
  finish(other_list);
  expect_rule(12);
}

TEST_F(Rule12, AResetBeforeAnAppendedQueryHasFinishedIsCaught) {
  Event event = timed_launch();
  Event gate = make_gate();
  EXPECT_ZE(append_query(event, {gate}));
  zeEventHostReset(event);
  EXPECT_ZE(zeEventHostSignal(gate));
  finish(other_list);
  expect_rule(12);
}

TEST_F(Rule12, TheHostsQueryOfAResetEventSaysNotReady) {
  Event event = timed_launch();
  EXPECT_ZE(zeEventHostReset(event));
  ze_kernel_timestamp_result_t result{};
  EXPECT_EQ(zeEventQueryKernelTimestamp(event, &result), ZE_RESULT_NOT_READY);
}

}  // namespace
}  // namespace capstan::sim::test
