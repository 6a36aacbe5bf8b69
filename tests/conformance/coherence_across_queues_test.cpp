// The rule of coherence_test.cpp, when several queues use the memory or wait for each other.
#include "support/coherence_case.hpp"
#include "support/gates.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace capstan::conformance {
namespace {

class CoherenceAcrossQueues : public CoherenceCase {
 protected:
  /// Runs `action`, and waits until some thread has made the simulated driver's `call`.
  void run_until_call(std::string_view call, const std::function<void()>& action) const {
    const std::uint64_t before = simulator->calls(call);
    action();
    poll_until([&] { return simulator->calls(call) > before; });
  }
};

TEST_F(CoherenceAcrossQueues, AWaitOnOneQueueLeavesAnotherQueueItsMemory) {
  for_each_shape([&](const auto& words, Route route) {
    add(queue, words, 1, route);
    other.wait(queue.record());
    Hold hold{other};
    add(other, words, 10, route);
    queue.finish();
    hold.release();
    other.finish();
    EXPECT_TRUE(all_are(words, 11));
  });
}

TEST_F(CoherenceAcrossQueues, TwoQueuesWorkOnHalvesOfOneAllocation) {
  for_each_shape([&](const auto& words, Route route) {
    for (int round = 0; round < 10; ++round) {
      add(queue, words.span().first(length / 2), 1, route);
      add(other, words.span().last(length / 2), 1, route);
      other.flush();
      queue.finish();
    }
    other.finish();
    EXPECT_TRUE(all_are(words, 10));
  });
}

TEST_F(CoherenceAcrossQueues, AWaitCoversWhatItsQueueWaitedForThroughOtherQueues) {
  const Queue third{device};
  for_each_shape([&](const auto& words, Route route) {
    for (const WayToWait& way : ways_to_wait) {
      SCOPED_TRACE(way.name);
      std::ranges::fill(words, 41);
      add(queue, words, 1, route);
      other.wait(queue.record());
      third.wait(other.record());
      way.wait(third);
      EXPECT_TRUE(all_are(words, 42));
    }
  });
}

TEST_F(CoherenceAcrossQueues, ACallbackSeesTheWorkOfOtherQueuesThatItIsOrderedAfter) {
  const Queue third{device};
  for_each_shape([&](const auto& words, Route route) {
    const auto more = make_words(kind, 5);
    Event first;
    Event second;
    add(queue, words, 1, route, {.signal = &first});
    add(third, more, 1, route, {.signal = &second});
    other.callback(check_then_add(words, 1, 10), {.after = {first, second}});
    other.callback(check_then_add(more, 6, 10));
    other.finish();
    EXPECT_TRUE(all_are(words, 11));
    EXPECT_TRUE(all_are(more, 16));
  });
}

TEST_F(CoherenceAcrossQueues, APingPongBetweenKernelsAndCallbacksMayBeSubmittedFarAhead) {
  constexpr Word rounds = 40;
  for_each_shape([&](const auto& words, Route route) {
    Hold hold{queue};
    Event turn;
    for (Word round = 0; round < rounds; ++round) {
      add(queue, words, 1, route, {.after = {turn}, .signal = &turn});
      other.callback(check_then_add(words, round * 3 + 1, 2), {.after = {turn}, .signal = &turn});
    }
    hold.release();
    turn.wait();
    EXPECT_TRUE(all_are(words, rounds * 3));
  });
}

TEST_F(CoherenceAcrossQueues, ACallbackWorksOnOneBufferWhileAKernelWorksOnTheOther) {
  constexpr Word rounds = 30;
  const std::array buffers{make_words(kind, 0), make_words(kind, 0)};
  std::array<Event, 2> turns;
  for (Word step = 0; step < 2 * rounds; ++step) {
    Event& turn = turns[step % 2];
    add(queue, buffers[step % 2], 1, Route::argument, {.after = {turn}, .signal = &turn});
    other.callback(check_then_add(buffers[step % 2], step / 2 * 3 + 1, 2),
                   {.after = {turn}, .signal = &turn});
  }
  other.finish();
  for (const auto& buffer : buffers) EXPECT_TRUE(all_are(buffer, rounds * 3));
}

TEST_F(CoherenceAcrossQueues, AHeldQueueHoldsUpNoOtherQueueThatUsesTheSameMemory) {
  for_each_obstacle([&](Obstacle obstacle) {
    for_each_shape([&](const auto& words, Route route) {
      Hold hold{queue, obstacle};
      add(queue, words, 1, route);
      queue.flush();
      add(other, words, 10, route);
      other.callback([] {});
      other.finish();
      EXPECT_TRUE(all_are(read(words), 10));
      hold.release();
      queue.finish();
      EXPECT_TRUE(all_are(words, 11));
    });
  });
}

TEST_F(CoherenceAcrossQueues, AHeldQueueKeepsNoUnrelatedMemoryFromTheHost) {
  for_each_obstacle([&](Obstacle obstacle) {
    const auto held = make_words(kind, 0);
    const auto words = make_words(kind, 0);
    add(queue, words, 1);
    const Event before_the_hold = queue.record();
    Hold hold{queue, obstacle};
    add(queue, held, 1);
    add(other, words, 1, Route::listed, {.after = {before_the_hold}});
    other.callback(check_then_add(words, 2, 1));
    add(other, words, 1);
    other.finish();
    EXPECT_TRUE(all_are(words, 4));
    hold.release();
    queue.finish();
    EXPECT_TRUE(all_are(held, 1));
  });
}

TEST_F(CoherenceAcrossQueues, ACallbackThatWaitsForAnotherQueueSeesItsWork) {
  for_each_shape([&](const auto& words, Route route) {
    queue.callback([&] {
      add(other, words, 1, route);
      other.finish();
      check_then_add(words, 1, 10)();
    });
    queue.finish();
    EXPECT_TRUE(all_are(words, 11));
  });
}

TEST_F(CoherenceAcrossQueues, DeviceFinishReturnsTheMemoryOfADroppedQueue) {
  for_each_shape([&](const auto& words, Route route) {
    add(Queue{device}, words, 42, route);
    device.finish();
    EXPECT_TRUE(all_are(words, 42));
  });
}

TEST_F(CoherenceAcrossQueues, AnIdleQueueReturnsTheMemoryOfAnEventThatEndedUnobserved) {
  if (!simulates(sim::Api::opencl)) GTEST_SKIP() << needs_coarse;
  for (const bool in_callback : {false, true}) {
    const auto words = make_words(kind, 0);
    const auto later = make_words(kind, 0);
    other.finish();
    add(queue, words, 42);
    Hold hold{queue};
    const Event done = queue.record();
    // Any wait would return the memory, so the sign that `done` is over is the next launch in the driver.
    add(queue, later, 1);
    run_until_call("clEnqueueNDRangeKernel", [&] { hold.release(); });

    other.wait(done);
    if (in_callback) other.callback(check_then_add(words, 42, 0));
    other.finish();
    EXPECT_TRUE(all_are(words, 42));
    queue.finish();
  }
}

TEST_F(CoherenceAcrossQueues, AnEventReturnsItsMemoryWhileAFinishWaitsForALaterKernel) {
  if (!simulates(sim::Api::opencl)) GTEST_SKIP() << needs_coarse << ", whose kernels see concurrent writes";
  const Kernel spin =
      Program::from_source(device, "kernel void spin(volatile global uint* flag) { while (*flag == 0) {} }")
          .kernel("spin");
  const auto flag = make_words(MemoryKind::device, 0);
  const auto words = make_words(kind, 0);
  Event spun;
  Event added;
  add(queue, words, 42, Route::argument, {.signal = &added});
  other.launch(spin, {.global = 1, .reach = Reach::arguments, .signal = &spun}, flag);
  queue.wait(spun);
  const Event last = queue.record();
  std::jthread finisher;
  run_until_call("clWaitForEvents", [&] { finisher = std::jthread{[&] { queue.finish(); }}; });

  EXPECT_TRUE(added.wait_for(std::chrono::seconds{30}) && all_are(words, 42));
  EXPECT_FALSE(last.query());
  const Queue third{device};
  third.fill(flag.data(), 1, 1);
  third.finish();
}

}  // namespace
}  // namespace capstan::conformance
