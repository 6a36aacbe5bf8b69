// Resetting events, and their completion callbacks.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <unistd.h>

#include <future>
#include <numeric>
#include <set>
#include <stdexcept>

namespace capstan::conformance {
namespace {

using EventResets = Case;

TEST_F(EventResets, FromTheHostItIsAsNewAndEarlierWaitsKeepTheOldRecording) {
  const Queue waiter{device};
  Hold hold{queue};
  Event event = queue.record();
  const Event same = event;
  waiter.wait(event);
  EXPECT_TRUE(same.is_recorded());
  event.reset();
  EXPECT_FALSE(same.is_recorded());
  EXPECT_TRUE(same.query());
  EXPECT_FALSE(waiter.query());
  queue.record(event);
  EXPECT_FALSE(same.query());
  hold.release();
  same.wait();
  waiter.finish();
}

TEST_F(EventResets, InTheQueueItTakesEffectWhenItsPointIsComplete) {
  for_each_obstacle([&](Obstacle obstacle) {
    Event event = queue.record();
    event.wait();
    Hold hold{queue, obstacle};
    queue.reset(event);
    EXPECT_TRUE(event.is_recorded());
    hold.release();
    queue.finish();
    EXPECT_FALSE(event.is_recorded());
  });
}

TEST_F(EventResets, ALaterRecordingOutlastsAPendingReset) {
  Hold hold{queue};
  Event event = queue.record();
  queue.reset(event);
  queue.record(event);
  hold.release();
  queue.finish();
  EXPECT_TRUE(event.is_recorded());
}

TEST_F(EventResets, AUserEventCanBeUsedAgainAfterASignalOrAFailure) {
  UserEvent event;
  event.fail("no");
  for (int round = 0; round < 3; ++round) {
    event.reset();
    EXPECT_TRUE(event.is_recorded());
    EXPECT_FALSE(event.query());
    queue.wait(event);
    event.reset();  // Pending, so the queue still waits for the next signal.
    EXPECT_FALSE(queue.query());
    event.signal();
    EXPECT_NO_THROW(queue.finish());
  }
  EXPECT_ERROR(Errc::invalid_argument, queue.reset(event));
  EXPECT_TRUE(event.query());
}

class Completions : public Case {
 protected:
  using Failure = std::optional<Error>;

  /// The code that a completion callback of `event` is given, if any.
  static std::future<std::optional<Errc>> watch(const Event& event) {
    const auto told = std::make_shared<std::promise<std::optional<Errc>>>();
    event.on_complete([told](const Failure& failure) {
      told->set_value(failure ? std::optional{failure->code()} : std::nullopt);
    });
    return told->get_future();
  }
};

TEST_F(Completions, TheMemoryIsWithTheHostWithNoOtherWait) {
  const auto words = make_words(MemoryKind::shared, 40);
  Event event;
  add(queue, words, 2, Route::argument, {.signal = &event});
  const Gate done;
  event.on_complete([done, view = words.span()](const Failure& failure) {
    EXPECT_FALSE(failure);
    EXPECT_TRUE(all_are(view, 42));
    done.open();
  });
  done.wait();
}

TEST_F(Completions, ACompleteOrNewEventCallsOnAnotherThreadEvenAfterAThrow) {
  const Event complete = queue.record();
  complete.wait();
  for (const Event& event : {complete, Event{}}) {
    const Gate done;
    event.on_complete([](const Failure&) { throw std::runtime_error{"no"}; });
    event.on_complete([done, caller = gettid()](const Failure&) {
      EXPECT_NE(gettid(), caller);
      done.open();
    });
    done.wait();
  }
}

TEST_F(Completions, AFailureIsPassedOnAndStillReported) {
  queue.callback([] { throw std::runtime_error{"no"}; });
  EXPECT_EQ(watch(queue.record()).get(), Errc::callback_failed);
  EXPECT_ERROR(Errc::callback_failed, queue.finish());
  auto dropped = watch(UserEvent{});
  EXPECT_EQ(dropped.get(), Errc::cancelled);
}

TEST_F(Completions, AnEarlierEventIsNotDelayedByALaterOneAndAResetChangesNothing) {
  const Event earlier = queue.record();
  Hold hold{queue};
  const Event later = queue.record();
  auto late = watch(later);
  later.reset();
  EXPECT_EQ(watch(earlier).get(), std::nullopt);
  EXPECT_EQ(late.wait_for(std::chrono::seconds{0}), std::future_status::timeout);
  hold.release();
  EXPECT_EQ(late.get(), std::nullopt);
}

TEST_F(Completions, OneThatBlocksHoldsUpNoQueue) {
  const Gate gate;
  const Event event = queue.record();
  event.on_complete([gate](const Failure&) { gate.wait(); });
  EXPECT_TRUE(is_usable(queue));
  gate.open();
  EXPECT_EQ(watch(event).get(), std::nullopt);
}

TEST_F(Completions, AThousandPendingRunInOrderOnOneThread) {
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> order;
  std::set<pid_t> threads;
  Hold hold{queue};
  for (const int index : expected) {
    queue.record().on_complete([&, index](const Failure&) {
      order.push_back(index);
      threads.insert(gettid());
    });
  }
  auto last = watch(queue.record());
  hold.release();
  last.wait();
  EXPECT_EQ(order, expected);
  EXPECT_EQ(threads.size(), 1U);
}

}  // namespace
}  // namespace capstan::conformance
