#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <unordered_set>

namespace capstan::conformance {
namespace {

using Queues = Case;

TEST_F(Queues, ANewOneIsCompleteAndKnowsItsDeviceAndOptions) {
  for (const Priority priority : {Priority::low, Priority::normal, Priority::high}) {
    const Queue made{device, {.priority = priority, .profiling = priority == Priority::low}};
    EXPECT_EQ(made.device(), device);
    EXPECT_EQ(made.priority().value(), priority);
    EXPECT_EQ(made.is_profiling(), priority == Priority::low);
    EXPECT_TRUE(made.query());
    made.flush();
    made.finish();
    EXPECT_TRUE(is_usable(made));
  }
}

TEST_F(Queues, HandlesCompareAndHashByObject) {
  Queue copy = queue;
  const Queue other{device};
  EXPECT_EQ((std::unordered_set{queue, copy, other}.size()), 2U);
  EXPECT_NE(Event{}, Event{});
  EXPECT_EQ(std::hash<Device>{}(queue.device()), std::hash<Device>{}(device));
  copy = other;
  EXPECT_EQ(copy, other);
}

// NOLINTBEGIN(bugprone-use-after-move): that use is the subject.
TEST_F(Queues, AMovedFromHandleThrowsUntilItIsAssigned) {
  Queue moved = queue;
  Event event;
  const Queue new_queue = std::move(moved);
  const Event new_event = std::move(event);
  EXPECT_NE(moved, new_queue);
  EXPECT_THROW(moved.finish(), Error);
  EXPECT_THROW(event.wait(), Error);
  EXPECT_THROW(queue.wait(event), Error);
  moved = queue;
  EXPECT_TRUE(is_usable(moved));
}
// NOLINTEND(bugprone-use-after-move)

TEST_F(Queues, DroppingAHeldOneDoesNotBlockAndItsWorkGoesOn) {
  for_each_obstacle([&](Obstacle obstacle) {
    const auto words = make_words(MemoryKind::shared, 0);
    const Gate ran;
    std::optional<Queue> dropped{device};
    Hold hold{*dropped, obstacle};
    add(*dropped, words, 42, Route::any);
    dropped->callback([ran] { ran.open(); });
    dropped.reset();
    hold.release();
    ran.wait();
    device.finish();
    EXPECT_TRUE(all_are(words, 42));
  });
}

TEST_F(Queues, AContextDroppedWithWorkPendingStillFinishesIt) {
  std::vector<Word> result(length);
  const UserEvent start;
  Event done;
  {
    Workbench bench{fresh_device()};
    const auto words = bench.make_words(MemoryKind::shared, 40);
    bench.add(bench.queue, words, 2, Route::any, {.after = {start}});
    bench.queue.copy(result.data(), words.data(), length, {.signal = &done});
  }
  start.signal();
  done.wait();
  EXPECT_TRUE(all_are(result, 42));
}

TEST_F(Queues, AThreadInFinishKeepsNoOtherFromSubmitting) {
  const auto words = make_words(MemoryKind::shared, 0);
  const Gate entered;
  const Gate proceed;
  queue.callback([=] {
    entered.open();
    proceed.wait();
  });
  on_threads(2, [&](unsigned thread) {
    if (thread == 0) return queue.finish();
    queue.flush();
    entered.wait();
    for (int round = 0; round < 100; ++round) add(queue, words, 1);
    proceed.open();
  });
  queue.finish();
  EXPECT_TRUE(all_are(words, 100));
}

TEST_F(Queues, ThreadsSubmitAndWaitOnOneQueueAtOnce) {
  constexpr unsigned threads = 4;
  constexpr Word rounds = 60;
  Word callbacks = 0;
  on_threads(threads, [&](unsigned thread) {
    const auto words = make_words(MemoryKind::shared, 0);
    for (Word round = 0; round < rounds; ++round) {
      add(queue, words, 1, Route::listed);
      queue.callback([&] {
        ++callbacks;
        add_on_host(words, 1);
      });
      add(queue, words, 1);
      ways_to_wait[(thread + round) % ways_to_wait.size()].wait(queue);
      add_on_host(words, 1);
    }
    EXPECT_TRUE(all_are(words, 4 * rounds));
  });
  EXPECT_EQ(callbacks, threads * rounds);
}

}  // namespace
}  // namespace capstan::conformance
