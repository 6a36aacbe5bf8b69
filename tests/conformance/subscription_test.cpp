// How subscribers are called, and how they come and go.
#include "support/gates.hpp"
#include "support/recorder.hpp"
#include "support/scenario.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace capstan::conformance {
namespace {

using Batch = std::span<const Activity>;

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

TEST_F(Subscribers, ABusyQueueReleasesItsOwnEventsAndKeepsItsRecordsInOrder) {
  constexpr std::size_t total = 300;
  const Gate is_delivering;
  const Gate has_submitted;
  Recorder recorder;
  const Subscription blocked{[&](Batch) {
    is_delivering.open();
    has_submitted.wait();
  }};
  const Queue busy{device};
  busy.callback([] {});
  is_delivering.wait();
  for (std::size_t done = 0; done < total; ++done) {
    busy.fill(words.data(), 1, done % length + 1);
    if (done % 10 == 9) busy.finish();
  }
  // Level Zero's events go back to a pool, where they still count.
  if (simulates(sim::Api::opencl)) {
    EXPECT_LT(simulator->live_objects().count("event"), total / 3);
  }
  has_submitted.open();

  const auto fills = recorder.recorded({ActivityKind::fill}, busy.id());
  ASSERT_EQ(fills.size(), total);
  for (std::size_t i = 0; i < total; ++i) {
    EXPECT_EQ(fills[i].bytes, (i % length + 1) * sizeof(Word));
    EXPECT_TRUE(fills[i].is_timed && (i == 0 || fills[i - 1].end <= fills[i].start));
  }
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

// The fork comes in the middle of a delivery, which the child must not wait for.
SCENARIO(fork_while_subscribed) {
  const Gate is_delivering;
  const Gate has_forked;
  std::optional<Subscription> inherited{[&](Batch) {
    is_delivering.open();
    has_forked.wait();
  }};
  Recorder recorder;
  const Workbench bench{Device::select()};
  const USMPool pool{bench.device, {.name = "forked"}};
  Word* const block = pool.allocate<Word>(length, bench.queue);
  is_delivering.wait();

  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // The watchdog's thread is not here.
    inherited->flush();
    inherited.reset();
    const auto refusal = error_of([] { const Subscription own{[](Batch) {}}; });
    _exit(refusal && refusal->code() == Errc::unsupported ? 0 : 1);
  }
  has_forked.open();
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);

  pool.free(block, bench.queue);
  EXPECT_EQ(std::ranges::count(recorder.recorded({ActivityKind::pool}), "forked", &Activity::name), 2);
}

TEST(ForkedSubscribers, AChildCanEndItsParentsButMakesNoneAndTheParentLosesNothing) {
  EXPECT_TRUE(fork_while_subscribed.run().exited_with(0));
}

}  // namespace
}  // namespace capstan::conformance
