// What each kind of record says.
#include "support/gates.hpp"
#include "support/recorder.hpp"

#include <capstan/detail/native.hpp>

#include <unistd.h>

#include <tuple>

namespace capstan::conformance {
namespace {

class Activities : public RecordedCase {
 protected:
  static constexpr std::size_t bytes = length * sizeof(Word);
};

TEST_F(Activities, CommandsArriveInOrderWithTheirSizesAndTimesOnTheHostsClock) {
  const auto shared = make_words(MemoryKind::shared, 0);
  std::vector<Word> host(length);
  const auto before = std::chrono::steady_clock::now();
  queue.fill(words.data(), 1, length);
  add(queue, words, 1);
  queue.copy(host.data(), words.data(), length / 2);
  queue.copy(words.data(), host.data(), length / 4);
  queue.prefetch(shared.data(), bytes);
  queue.finish();
  const auto after = std::chrono::steady_clock::now();

  using Summary = std::tuple<ActivityKind, std::string_view, std::size_t>;
  std::vector<Summary> found;
  const auto slack = std::chrono::milliseconds{1} + (after - before) / 10;
  Activity::Time last_end{};
  for (const Activity& each : recorded({launch, copy, fill, prefetch}, queue.id())) {
    SCOPED_TRACE(each.name);
    found.emplace_back(each.kind, each.name, each.bytes);
    EXPECT_EQ(each.device, device.name());
    EXPECT_TRUE(each.is_timed && !each.has_failed && !each.is_internal_queue);
    EXPECT_TRUE(before <= each.submitted && each.submitted <= after);
    EXPECT_TRUE(each.submitted - slack <= each.start && each.end <= after + slack);
    EXPECT_TRUE(last_end <= each.start && each.start <= each.end);
    last_end = each.end;
  }
  EXPECT_EQ(found, (std::vector<Summary>{{fill, "fill", bytes},
                                         {launch, "add", 0},
                                         {copy, "copy device to host", bytes / 2},
                                         {copy, "copy host to device", bytes / 4},
                                         {prefetch, "prefetch", bytes}}));
}

TEST_F(Activities, CallbacksNativeWorkAndWaitsNameTheirThreads) {
  pid_t worker = 0;
  Activity::Time inside{};
  queue.callback([&] {
    worker = gettid();
    inside = std::chrono::steady_clock::now();
  });
  detail::enqueue_native(device.backend(), queue, [](void*) {}, {});
  queue.finish();
  const auto steps = recorded({callback, native}, queue.id());
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_TRUE(steps[0].kind == callback && steps[1].kind == native);
  EXPECT_EQ(steps[0].thread, static_cast<std::uint64_t>(worker));
  EXPECT_TRUE(steps[0].start <= inside && inside <= steps[0].end);

  const Queue waited{device};
  Event event;
  add(waited, words, 1, Route::argument, {.signal = &event});
  event.wait();
  const auto waits = recorded({wait}, waited.id());
  ASSERT_EQ(waits.size(), 1U);
  EXPECT_EQ(waits[0].thread, static_cast<std::uint64_t>(gettid()));
}

TEST_F(Activities, AWaitForAnotherQueueNamesBothInAnyContext) {
  for (const Device& target : {device, fresh_device()}) {
    const Queue waiter{target};
    Hold hold{queue};
    Event event;
    add(queue, words, 1, Route::argument, {.signal = &event});
    waiter.wait(event);
    hold.release();
    waiter.finish();
    const auto flows = recorded({dependency}, waiter.id());
    ASSERT_EQ(flows.size(), 1U);
    EXPECT_EQ(flows[0].source_queue, queue.id());
    EXPECT_LE(flows[0].start, flows[0].end);
  }
}

TEST_F(Activities, MapsAndUnmapsComeWithAReasonJustWhereTheDriverNeedsThem) {
  const auto shared = make_words(MemoryKind::shared, 0);
  add(queue, shared, 1);
  queue.finish();
  const bool needs_maps = device.capabilities().memory_model == MemoryModel::coarse_grain_svm;
  for (const ActivityKind kind : {map, unmap}) {
    const auto found = recorded({kind});
    EXPECT_EQ(found.empty(), !needs_maps);
    for (const Activity& each : found) EXPECT_TRUE(each.bytes >= bytes && !each.reason.empty());
  }
}

TEST_F(Activities, ACopyFromAnotherContextShowsItsStagingWithAReason) {
  const Workbench far{fresh_device()};
  const auto source = far.make_words(MemoryKind::device, 7);
  queue.copy(words.data(), source.data(), length);
  queue.finish();
  const auto parts = recorded({staging});
  EXPECT_FALSE(parts.empty());
  for (const Activity& each : parts) EXPECT_TRUE(each.bytes == bytes && !each.reason.empty());
}

TEST_F(Activities, CapstansOwnQueuesShareAnIdThatNoUsersQueueHasOrSkips) {
  const Workbench far{fresh_device()};
  const auto source = far.make_words(MemoryKind::device, 7);
  const Queue before{device};
  for (int round = 0; round < 2; ++round) before.copy(words.data(), source.data(), length);
  before.finish();
  const Queue after{device};
  EXPECT_EQ(after.id(), before.id() + 1);

  const auto parts = recorded({staging});
  ASSERT_GE(parts.size(), 2U);
  for (const Activity& each : parts) {
    EXPECT_TRUE(each.is_internal_queue && each.is_timed && each.thread == 0);
    EXPECT_EQ(each.device, device.name());
    EXPECT_EQ(each.queue, parts.front().queue);
    EXPECT_GT(each.queue, after.id());
  }
  for (const Activity& each : recorded({map, unmap}))
    EXPECT_EQ(each.is_internal_queue, each.queue == parts.front().queue);
}

TEST_F(Activities, APoolReportsItsUseUnderItsName) {
  const USMPool mine{device, {.name = "mine"}};
  mine.free(mine.allocate<Word>(length, queue), queue);
  auto samples = recorded({pool});
  std::erase_if(samples, [](const Activity& each) { return each.name != "mine"; });
  ASSERT_EQ(samples.size(), 2U);
  EXPECT_EQ(samples[0].bytes, bytes);
  EXPECT_EQ(samples[0].reserved_bytes, mine.stats().reserved_bytes);
  EXPECT_EQ(samples[1].bytes, 0U);
}

TEST_F(Activities, PoolsWithOneNameAreToldApart) {
  const USMPool first{device, {.name = "twin"}};
  const USMPool second{device, {.name = "twin"}};
  for (const USMPool& each : {first, second}) each.free(each.allocate<Word>(length, queue), queue);
  auto samples = recorded({pool});
  std::erase_if(samples, [](const Activity& each) { return each.name != "twin"; });
  ASSERT_EQ(samples.size(), 4U);
  EXPECT_EQ(samples[0].pool, samples[1].pool);
  EXPECT_NE(samples[1].pool, samples[2].pool);
  EXPECT_EQ(samples[2].pool, samples[3].pool);
}

TEST_F(Activities, AFailedLaunchIsMarked) {
  if (simulator == nullptr) GTEST_SKIP() << "needs a simulated driver";
  simulator->fail_next_launch();
  Event event;
  add(queue, words, 1, Route::argument, {.signal = &event});
  EXPECT_TRUE(error_of([&] { queue.finish(); }));
  const auto kernels = recorded({launch}, queue.id());
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_TRUE(kernels[0].has_failed);
  EXPECT_FALSE(kernels[0].is_timed);
}

}  // namespace
}  // namespace capstan::conformance
