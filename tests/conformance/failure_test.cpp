// Failures in the background that need no help from the driver.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <chrono>
#include <stdexcept>

namespace capstan::conformance {
namespace {

using Failures = Case;

void throw_boom() { throw std::domain_error{"boom"}; }

TEST_F(Failures, AnyWaitThrowsACallbacksExceptionOnceAndThenTheQueueIsClean) {
  const auto words = make_words(MemoryKind::shared, 0);
  Word expected = 0;
  for (const WayToWait& way : ways_to_wait) {
    SCOPED_TRACE(way.name);
    queue.callback(throw_boom);
    add(queue, words, 1);
    queue.callback([&] { add_on_host(words, 1); });
    EXPECT_ERROR_SAYING(Errc::callback_failed, "boom", way.wait(queue));
    EXPECT_TRUE(all_are(words, expected += 2));
    EXPECT_NO_THROW(way.wait(queue));
    EXPECT_NO_THROW(queue.finish());
  }
}

TEST_F(Failures, TheCauseIsWhatTheCallbackThrew) {
  queue.callback(throw_boom);
  EXPECT_THROW(std::rethrow_exception(error_of([&] { queue.finish(); }).value().cause()), std::domain_error);

  queue.callback([] { throw 7; });
  const Error error = error_of([&] { queue.finish(); }).value();
  EXPECT_EQ(error.code(), Errc::callback_failed);
  EXPECT_EQ(error.driver_code(), 0);
  EXPECT_THROW(std::rethrow_exception(error.cause()), int);
}

TEST_F(Failures, ACallbacksExceptionEndsWithTheErrorThatReportsIt) {
  for (int round = 0; round < 200; ++round) {
    std::weak_ptr<int> watched;
    queue.callback([&] {
      const auto token = std::make_shared<int>();
      watched = token;
      throw std::shared_ptr{token};
    });
    std::optional<Error> error = error_of([&] { queue.finish(); });
    ASSERT_FALSE(watched.expired());
    error.reset();
    ASSERT_TRUE(watched.expired());
  }
}

TEST_F(Failures, TheFirstOfSeveralIsThrown) {
  queue.callback(throw_boom);
  queue.callback([] { throw std::runtime_error{"later"}; });
  EXPECT_ERROR_SAYING(Errc::callback_failed, "boom", queue.finish());
  EXPECT_TRUE(is_usable(queue));
}

TEST_F(Failures, OnlyEventsRecordedBetweenAFailureAndItsReportAreFailedAndTheyStaySo) {
  const Event before = queue.record();
  Event own;
  queue.callback(throw_boom, {.signal = &own});
  const Event behind = queue.record();
  EXPECT_NO_THROW(before.wait());
  EXPECT_ERROR(Errc::callback_failed, queue.finish());
  const Event after = queue.record();
  for (const Event& failed : {own, behind}) {
    EXPECT_ERROR(Errc::callback_failed, failed.wait());
    EXPECT_ERROR(Errc::callback_failed, failed.query());
    EXPECT_ERROR(Errc::callback_failed, failed.wait_for(std::chrono::seconds{0}));
  }
  EXPECT_NO_THROW(before.wait());
  EXPECT_NO_THROW(after.wait());
  queue.record(own);
  EXPECT_NO_THROW(own.wait());
}

TEST_F(Failures, AWaitThatDoesNotCoverAFailureLeavesItForOneThatDoes) {
  queue.callback(throw_boom);
  const Event first = queue.record();
  Hold hold{queue};
  queue.callback([] { throw std::runtime_error{"later"}; });
  const Event second = queue.record();
  EXPECT_ERROR_SAYING(Errc::callback_failed, "boom", first.wait());
  EXPECT_FALSE(second.query());
  hold.release();
  EXPECT_ERROR_SAYING(Errc::callback_failed, "later", queue.finish());
  EXPECT_ERROR(Errc::callback_failed, second.wait());
}

TEST_F(Failures, WorkBehindAFailedUserEventRunsAndReportsTheReason) {
  for (const bool fails_first : {true, false}) {
    const auto words = make_words(MemoryKind::shared, 0);
    const UserEvent user;
    Event behind;
    if (fails_first) user.fail("no {input}");
    add(queue, words, 40, Route::argument, {.after = {user}, .signal = &behind});
    queue.callback([&] { add_on_host(words, 2); });
    queue.flush();
    if (!fails_first) user.fail("no {input}");
    EXPECT_ERROR_SAYING(Errc::event_failed, "no {input}", queue.finish());
    EXPECT_TRUE(all_are(words, 42));
    EXPECT_ERROR(Errc::event_failed, behind.wait());
    EXPECT_ERROR(Errc::event_failed, user.wait());
    EXPECT_TRUE(is_usable(queue));
  }
}

TEST_F(Failures, AFailureFollowsEventsToOtherQueuesAndNoFurther) {
  const Queue second{device};
  const Queue third{fresh_device()};
  const Queue unrelated{device};
  Hold hold{queue};
  queue.callback(throw_boom);
  second.wait(queue.record());
  third.wait(second.record());
  hold.release();
  EXPECT_ERROR_SAYING(Errc::callback_failed, "boom", third.finish());
  EXPECT_NO_THROW(third.finish());
  EXPECT_TRUE(is_usable(unrelated));
}

TEST_F(Failures, WaitingForAnEventThatFailedLongAgoFailsTheQueueAgain) {
  Event failed;
  queue.callback(throw_boom, {.signal = &failed});
  EXPECT_ERROR(Errc::callback_failed, queue.finish());
  for (const Queue& waiter : {Queue{device}, queue}) {
    waiter.wait(failed);
    EXPECT_ERROR(Errc::callback_failed, waiter.finish());
  }
}

TEST_F(Failures, DroppingAnUnsignalledUserEventCancelsWhatWaitsForIt) {
  const auto words = make_words(MemoryKind::shared, 0);
  std::optional<UserEvent> user{std::in_place};
  std::optional<UserEvent> copy = user;
  const Event plain = *user;
  add(queue, words, 42, Route::argument, {.after = {plain}});
  user.reset();
  EXPECT_FALSE(plain.query());
  copy.reset();
  EXPECT_ERROR(Errc::cancelled, plain.wait());
  EXPECT_ERROR(Errc::cancelled, queue.finish());
  EXPECT_TRUE(all_are(words, 42));
  EXPECT_TRUE(is_usable(queue));
}

TEST_F(Failures, DeviceFinishFinishesEveryQueueBeforeItThrowsADroppedQueuesFailure) {
  const auto words = make_words(MemoryKind::shared, 0);
  Queue{device}.callback(throw_boom);
  add(Queue{device}, words, 42);
  EXPECT_ERROR_SAYING(Errc::callback_failed, "boom", device.finish());
  EXPECT_TRUE(all_are(words, 42));
  EXPECT_NO_THROW(device.finish());
}

TEST_F(Failures, DeviceFinishDoesNotRepeatADroppedQueuesFailureThatItsEventReported) {
  Event failed;
  {
    const Queue dropped{device};
    dropped.callback(throw_boom, {.signal = &failed});
    // This ends the dropped queue's work, but reports only the other queue's failure.
    queue.wait(failed);
    EXPECT_ERROR(Errc::callback_failed, queue.finish());
  }
  EXPECT_ERROR_SAYING(Errc::callback_failed, "boom", failed.wait());
  EXPECT_NO_THROW(device.finish());
}

TEST_F(Failures, AnUncaughtDeadlockErrorFailsTheCallback) {
  queue.callback([&] { queue.finish(); });
  const Error error = error_of([&] { queue.finish(); }).value();
  ASSERT_EQ(error.code(), Errc::callback_failed);
  EXPECT_ERROR(Errc::deadlock, std::rethrow_exception(error.cause()));
}

}  // namespace
}  // namespace capstan::conformance
