// What Capstan asks of the driver, by the simulated driver's counters.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <algorithm>

namespace capstan::conformance {
namespace {

class DriverUse : public SimulatedCase {
 protected:
  struct Counts {
    std::uint64_t maps = 0;
    std::uint64_t unmaps = 0;
    std::uint64_t allocations = 0;
    std::uint64_t events = 0;
    std::uint64_t calls = 0;
  };

  Counts count(const std::function<void()>& action) const {
    const Counts before = now();
    action();
    const Counts after = now();
    return {after.maps - before.maps, after.unmaps - before.unmaps, after.allocations - before.allocations,
            after.events - before.events, after.calls - before.calls};
  }

  std::vector<Allocation<Word>> make_many(MemoryKind kind, std::size_t number,
                                          std::size_t words = length) const {
    std::vector<Allocation<Word>> many(number);
    for (auto& each : many) each = device.allocate<Word>(words, kind);
    return many;
  }

 private:
  Counts now() const {
    return {simulator->calls("clEnqueueSVMMap"), simulator->calls("clEnqueueSVMUnmap"),
            simulator->calls("clSVMAlloc"), simulator->events_created(), simulator->total_calls()};
  }
};

TEST_F(DriverUse, BackToBackCommandsMakeNoEventAndMapNothing) {
  for (const MemoryKind kind : all_kinds) {
    for (const Route route : {Route::argument, Route::listed, Route::any}) {
      const auto words = make_words(kind, 0);
      const auto scratch = make_words(kind, 0);
      const auto round = [&] {
        add(queue, words, 1, route);
        queue.fill(scratch.data(), 0, length);
        queue.copy(scratch.data(), words.data(), length);
      };
      round();
      const Counts counts = count([&] {
        for (int i = 0; i < 50; ++i) round();
      });
      EXPECT_EQ(counts.events, 0U);
      EXPECT_EQ(counts.maps + counts.unmaps, 0U);
      queue.finish();
      EXPECT_TRUE(all_are(read(scratch), 51));
    }
  }
}

TEST_F(DriverUse, AWarmLaunchOnlySetsItsArgumentsAndEnqueues) {
  const auto words = make_words(MemoryKind::shared, 0);
  add(queue, words, 1);
  EXPECT_LE(count([&] { add(queue, words, 1); }).calls, 3U);
  queue.finish();
}

TEST_F(DriverUse, AWaitMapsOnlyWhatWasReachedAndOnlyOnce) {
  const auto many = make_many(MemoryKind::shared, 1000);
  const Counts counts = count([&] {
    add(queue, many[500], 1);
    queue.callback([] {});
    add(queue, many[500], 1);
    for (const WayToWait& way : ways_to_wait) way.wait(queue);
  });
  EXPECT_EQ(counts.unmaps, 2U);
  EXPECT_EQ(counts.maps, 2U);
}

TEST_F(DriverUse, DeviceMemoryIsNeverMapped) {
  const Counts counts = count([&] {
    const auto words = make_words(MemoryKind::device, 0);
    add(queue, words, 42, Route::any);
    queue.callback([] {});
    queue.finish();
    EXPECT_TRUE(all_are(read(words), 42));
  });
  EXPECT_EQ(counts.maps + counts.unmaps, 0U);
}

TEST_F(DriverUse, TenThousandSmallAllocationsTakeAFewFromTheDriver) {
  std::vector<Allocation<Word>> many;
  EXPECT_LE(count([&] { many = make_many(MemoryKind::device, 10'000, 1024); }).allocations, 10U);
  queue.fill(many.back().data(), 0, length);
  add(queue, many.back().span().first(length), 42, Route::any);
  queue.finish();
  EXPECT_TRUE(all_are(read(many.back().span().first(length)), 42));
  const Counts again = count([&] {
    many.clear();
    many = make_many(MemoryKind::device, 10'000, 1024);
  });
  EXPECT_EQ(again.calls, 0U);
}

TEST_F(DriverUse, APriorityReachesTheDriver) {
  EXPECT_TRUE(device.capabilities().queue_priority);
  const Queue low{device, {.priority = Priority::low}};
  EXPECT_EQ(simulator->last_queue_priority(), sim::QueuePriority::low);
  const Queue high{device, {.priority = Priority::high}};
  EXPECT_EQ(simulator->last_queue_priority(), sim::QueuePriority::high);
}

TEST_F(DriverUse, AQueueThatIsWaitedForKeepsNoPileOfEvents) {
  const auto words = make_words(MemoryKind::shared, 0);
  const std::size_t before = simulator->live_objects().total();
  Event event;
  for (int round = 0; round < 300; ++round) {
    add(queue, words, 1, Route::argument, {.signal = &event});
    if (round % 2 == 0) queue.callback([] {}, {.signal = &event});
    event.wait();
  }
  EXPECT_TRUE(simulator->wait_until_live_objects(before + 20, std::chrono::seconds{10}))
      << simulator->live_objects().describe();
}

TEST_F(DriverUse, ABacklogBehindACallbackTakesUserEventsOnlyAtItsStartAndRunsInOrder) {
  const auto quirks = device.quirks();
  if (std::ranges::count(quirks, "host_held_callbacks", &Quirk::name) != 0)
    GTEST_SKIP() << "needs user events";
  const auto user_events_for = [&](Word rounds) {
    const auto word = make_words(MemoryKind::device, 0, 1);
    const std::uint64_t before = simulator->calls("clCreateUserEvent");
    Word copied = 0;
    Word callbacks = 0;
    Hold hold{queue, Obstacle::callback};
    for (Word round = 1; round <= rounds; ++round) {
      queue.fill(word.data(), round, 1);
      queue.copy(&copied, word.data(), 1);
      queue.callback([&] { EXPECT_EQ(copied, ++callbacks); });
    }
    hold.release();
    queue.finish();
    EXPECT_EQ(callbacks, rounds);
    return simulator->calls("clCreateUserEvent") - before;
  };
  EXPECT_GE(user_events_for(2), 2U);
  EXPECT_LE(user_events_for(2000), 10U);
}

TEST_F(DriverUse, OutOfMemoryTrimsThePoolsAndThenThrowsWithNothingLost) {
  constexpr std::size_t large = std::size_t{32} << 20U;
  const auto words = make_words(MemoryKind::shared, 40);
  simulator->set_memory_limit(simulator->allocated_bytes() + large * 3 / 2);
  const USMPool hoarder{device};
  hoarder.free(hoarder.allocate_bytes(large));
  ASSERT_GE(hoarder.stats().reserved_bytes, large);

  auto kept = device.allocate<char>(large);
  EXPECT_EQ(hoarder.stats().reserved_bytes, 0U);
  add(queue, words, 2);
  for (const MemoryKind kind : all_kinds)
    EXPECT_ERROR(Errc::out_of_memory, device.allocate<char>(large, kind));
  EXPECT_EQ(device.default_pool().stats().used_bytes, large);
  queue.finish();
  EXPECT_TRUE(all_are(words, 42));
  kept.reset();
  EXPECT_EQ(device.allocate<char>(large, MemoryKind::host).size(), large);
}

TEST_F(DriverUse, AnAllocationWaitsForMemoryThatWasFreedInFrontOfAHold) {
  constexpr std::size_t large = std::size_t{32} << 20U;
  simulator->set_memory_limit(simulator->allocated_bytes() + large * 3 / 2);
  for_each_obstacle([&](Obstacle obstacle) {
    auto bytes = device.allocate<char>(large);
    for (int round = 0; round < 4; ++round) queue.fill(bytes.data(), 'x', large);
    bytes.reset();
    Hold hold{queue, obstacle};
    EXPECT_NO_THROW(bytes = device.allocate<char>(large));
    hold.release();
    queue.finish();
  });
}

TEST_F(DriverUse, ASmallAllocationSucceedsWhenAWholeSlabWouldNot) {
  simulator->set_memory_limit(simulator->allocated_bytes() + (std::size_t{128} << 10U));
  EXPECT_TRUE(is_usable(queue));
}

}  // namespace
}  // namespace capstan::conformance
