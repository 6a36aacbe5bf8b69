#include "scale.hpp"
#include "stage.hpp"
#include "support/fixture.hpp"
#include "support/gates.hpp"

namespace capstan::stress {
namespace {

using DeviceLoss = SimulatedCase;

/// Loses the device while work of every kind is stuck behind `obstacle`, and threads wait for it in every
/// way.
void lose_with_work_pending(sim::Control& simulator, Obstacle obstacle) {
  const DriverAudit audit;
  const auto captured = std::make_shared<int>();
  Stage stage;
  Workbench& bench = stage.first;
  const USMPool pool{bench.device, {.kind = MemoryKind::shared, .release_threshold = 0}};
  auto words = bench.make_words(MemoryKind::shared, 0);
  auto theirs = stage.stranger.make_words(MemoryKind::device, 0);
  const auto must_not_run = [captured] { ADD_FAILURE() << "a callback ran without its results"; };

  bench.add(bench.queue, words, 1);
  Hold hold{bench.queue, obstacle};
  Event stuck;
  for (int step = 0; step < 8; ++step) {
    const Temporary<Word> block{pool, length, bench.queue};
    bench.queue.copy(block.data(), words.data(), length, {.signal = &stuck});
    bench.queue.callback(must_not_run);
  }
  stage.second.queue.callback(must_not_run, {.after = {stuck}});
  stage.stranger.queue.copy(theirs.data(), words.data(), length, {.after = {stuck}});
  Queue{bench.device}.fill(words.data(), 0, length, {.after = {stage.stranger.queue.record()}});
  words.reset();
  theirs.reset();

  const Gate told;
  stuck.on_complete([told](const std::optional<Error>& error) {
    EXPECT_TRUE(error && error->code() == Errc::device_lost);
    told.open();
  });
  const Queue waiter{bench.device};
  const Gate waiting;
  waiter.callback([stuck, waiting] {
    waiting.open();
    EXPECT_ERROR(Errc::device_lost, stuck.wait());
  });
  waiting.wait();

  const std::array dependants{stage.second.queue.record(), stage.stranger.queue.record()};
  on_threads(ways_to_wait.size() + 1, [&](unsigned thread) {
    if (thread < ways_to_wait.size()) {
      EXPECT_ERROR(Errc::device_lost, ways_to_wait[thread].wait(bench.queue)) << ways_to_wait[thread].name;
    } else {
      simulator.lose_device();
      hold.release();
    }
  });
  told.wait();
  for (const Event& event : dependants) EXPECT_ERROR(Errc::device_lost, event.wait());
  stage.settle();
  EXPECT_EQ(pool.stats().used_bytes, 0U);
  EXPECT_EQ(captured.use_count(), 2) << "a skipped callback was not destroyed";
}

TEST_F(DeviceLoss, PendingCallbacksWaitsAndFreesAllEndAndLeaveNothingBehind) {
  for (unsigned round = 0; round < 10 * scale() && !HasFailure(); ++round)
    for_each_obstacle([&](Obstacle obstacle) { lose_with_work_pending(*simulator, obstacle); });
  Workbench successor{fresh_device()};
  EXPECT_TRUE(successor.is_usable(successor.queue));
}

}  // namespace
}  // namespace capstan::stress
