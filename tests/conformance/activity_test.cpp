// What a subscriber is told.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <capstan/activity.hpp>
#include <capstan/detail/native.hpp>

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <thread>

namespace capstan::conformance {
namespace {

using Batch = std::span<const Activity>;

/// Keeps every record, with texts that last.
class Recorder {
 public:
  /// The records so far of these kinds, and of one queue if it is given.
  std::vector<Activity> recorded(const std::set<ActivityKind>& kinds, std::optional<std::uint64_t> on = {}) {
    subscription_.flush();
    const std::lock_guard lock{records_mutex_};
    std::vector<Activity> found;
    for (const Activity& each : records_) {
      if (kinds.contains(each.kind) && (!on || each.queue == *on)) found.push_back(each);
    }
    return found;
  }

 private:
  void keep(Batch batch) {
    const std::lock_guard lock{records_mutex_};
    for (Activity each : batch) {
      for (std::string_view* text : {&each.name, &each.reason, &each.device})
        *text = *texts_.emplace(*text).first;
      records_.push_back(each);
    }
  }

  std::mutex records_mutex_;
  std::set<std::string> texts_;
  std::vector<Activity> records_;
  Subscription subscription_{[this](Batch batch) { keep(batch); }};
};

/// Subscribed before its queue is made. The audit outlasts the subscription.
class Activities : public testing::Test, public DriverAudit, public Recorder, public Workbench {
 protected:
  using enum ActivityKind;
  static constexpr std::size_t bytes = length * sizeof(Word);

  Activities() : Workbench{fresh_device()} {}

  /// Fills that their sizes tell apart.
  void fill_counting(const Queue& on, std::span<Word> target) const {
    for (std::size_t count = 1; count <= length; ++count) on.fill(target.data(), 1, count);
  }

  void expect_counting_fills(std::uint64_t on) {
    const auto fills = recorded({fill}, on);
    ASSERT_EQ(fills.size(), length);
    for (std::size_t i = 0; i < length; ++i) EXPECT_EQ(fills[i].bytes, (i + 1) * sizeof(Word));
  }

  const Allocation<Word> words = make_words(MemoryKind::device, 0);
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
    EXPECT_TRUE(each.is_timed && !each.has_failed && !each.is_own_queue);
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

// The device's own times are the measure, so a busy machine changes nothing.
TEST_F(Activities, TwoKernelsThatSignalOneEventKeepTheirOwnDurations) {
  const auto many = make_words(MemoryKind::device, 0, 1'024'000);
  const Queue timed{device, {.profiling = true}};
  Event first;
  Event reused;
  Hold hold{timed};
  timed.fill(words.data(), 0, length, {.signal = &first});
  add(timed, many.span().first(1024), 1, Route::argument, {.signal = &reused});
  timed.reset(reused);
  add(timed, many, 1, Route::listed, {.signal = &reused});
  hold.release();
  timed.finish();

  const auto kernels = recorded({launch}, timed.id());
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].name, "add");
  EXPECT_EQ(kernels[1].name, "add_through_struct");
  EXPECT_TRUE(kernels[0].is_timed);
  const EventTimes longer = *reused.times();
  EXPECT_EQ(kernels[1].end - kernels[1].start, longer.end - longer.start);
  EXPECT_NE(kernels[0].end - kernels[0].start, longer.end - longer.start);
  EXPECT_LE(kernels[0].end - kernels[0].start, longer.start - first.times()->start);
}

TEST_F(Activities, AKernelWhoseEventIsResetStillAppears) {
  Event event;
  add(queue, words, 1, Route::argument, {.signal = &event});
  queue.reset(event);
  queue.finish();
  EXPECT_FALSE(event.is_recorded());
  add(queue, words, 1, Route::argument, {.signal = &event});
  event.reset();
  queue.finish();
  const auto kernels = recorded({launch}, queue.id());
  EXPECT_EQ(kernels.size(), 2U);
  for (const Activity& each : kernels) EXPECT_TRUE(each.is_timed);
}

TEST_F(Activities, HeldCommandsArriveOnceTheyHaveRun) {
  for_each_obstacle([&](Obstacle obstacle) {
    const Queue held{device};
    Hold hold{held, obstacle};
    fill_counting(held, words);
    EXPECT_TRUE(recorded({fill}, held.id()).empty());
    hold.release();
    held.finish();
    expect_counting_fills(held.id());
  });
}

TEST_F(Activities, AFailedCallbackIsMarkedAndLosesNothingBehindIt) {
  queue.callback([] { throw std::runtime_error{"no"}; });
  fill_counting(queue, words);
  EXPECT_ERROR(Errc::callback_failed, queue.finish());
  const auto callbacks = recorded({callback}, queue.id());
  ASSERT_EQ(callbacks.size(), 1U);
  EXPECT_TRUE(callbacks[0].has_failed);
  expect_counting_fills(queue.id());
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

TEST_F(Activities, ADroppedQueueAndContextLoseNothing) {
  const UserEvent go;
  std::uint64_t id = 0;
  {
    const Workbench brief{fresh_device()};
    const auto target = brief.make_words(MemoryKind::device, 0);
    id = brief.queue.id();
    brief.queue.wait(go);
    fill_counting(brief.queue, target);
  }
  go.signal();
  poll_until([&] { return recorded({fill}, id).size() >= length; });
  expect_counting_fills(id);
}

TEST_F(Activities, ManyThreadsLoseNothing) {
  constexpr unsigned threads = 8;
  on_threads(threads, [&](unsigned) {
    const auto target = make_words(MemoryKind::device, 0);
    const Queue own{device};
    fill_counting(own, target);
    for (std::size_t i = 0; i < length; ++i) add(queue, words, 1);
    own.finish();
    expect_counting_fills(own.id());
  });
  queue.finish();
  EXPECT_EQ(recorded({launch}, queue.id()).size(), threads * length);
}

// NOLINTNEXTLINE(concurrency-mt-unsafe): no case changes the environment.
bool writes_trace_file() { return std::getenv("CAPSTAN_TRACE") != nullptr; }

class Subscribers : public Case {
 protected:
  void fill_and_finish() const {
    queue.fill(words.data(), 1, length);
    queue.finish();
  }

  const Allocation<Word> words = make_words(MemoryKind::device, 0);
};

TEST_F(Subscribers, AQueueMadeEarlierGivesRecordsWithoutTimes) {
  if (writes_trace_file()) GTEST_SKIP() << "needs tracing to be off";
  fill_and_finish();
  Recorder recorder;
  fill_and_finish();
  const auto fills = recorder.recorded({ActivityKind::fill});
  ASSERT_EQ(fills.size(), 1U);
  EXPECT_FALSE(fills[0].is_timed || fills[0].has_failed);
  EXPECT_TRUE(fills[0].submitted <= fills[0].start && fills[0].start == fills[0].end);
}

TEST_F(Subscribers, OneThatThrowsFlushesOrEndsItselfDisturbsNoOther) {
  std::atomic<int> throws = 0;
  std::atomic<int> last_calls = 0;
  const Subscription thrower{[&, submitter = gettid()](Batch) {
    EXPECT_NE(gettid(), submitter);
    ++throws;
    throw std::runtime_error{"no"};
  }};
  const Gate made;
  std::optional<Subscription> brief;
  brief.emplace([&](Batch) {
    made.wait();
    ++last_calls;
    brief->flush();
    brief.reset();
  });
  made.open();
  Recorder recorder;
  for (std::size_t count = 1; count <= 3; ++count) {
    fill_and_finish();
    EXPECT_EQ(recorder.recorded({ActivityKind::fill}).size(), count);
  }
  EXPECT_GE(throws, 3);
  EXPECT_EQ(last_calls, 1);
}

// A pool's records cost no device time, so there can be many.
TEST_F(Subscribers, ASlowOneLosesNothingAndBoundsTheBacklog) {
  constexpr std::size_t total = 150'000;
  const USMPool pool{device, {.name = "busy"}};
  std::atomic<std::size_t> begun = 0;
  std::size_t delivered = 0;
  std::size_t backlog = 0;
  {
    const Subscription slow{[&](Batch batch) {
      // It goes on only once the submitter has stopped.
      for (std::size_t last = 0; std::exchange(last, begun.load()) != begun;)
        std::this_thread::sleep_for(std::chrono::milliseconds{5});
      backlog = std::max(backlog, begun - delivered);
      for (const Activity& each : batch) delivered += each.name == "busy" ? 1U : 0U;
    }};
    while (begun < total) {
      begun += 2;
      pool.free(pool.allocate<Word>(length, queue), queue);
    }
  }
  EXPECT_EQ(delivered, total);
  EXPECT_LT(backlog, total / 2);
}

TEST_F(Subscribers, WithoutOneCommandsMakeNoDriverEvent) {
  if (simulator == nullptr) GTEST_SKIP() << "needs a simulated driver";
  if (writes_trace_file()) GTEST_SKIP() << "needs tracing to be off";
  {
    const Recorder recorder;
    fill_and_finish();
  }
  const std::uint64_t before = simulator->events_created();
  for (int i = 0; i < 200; ++i) add(queue, words, 1);
  EXPECT_EQ(simulator->events_created(), before);
  queue.finish();
}

}  // namespace
}  // namespace capstan::conformance
