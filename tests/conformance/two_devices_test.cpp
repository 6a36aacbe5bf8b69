#include "support/fixture.hpp"
#include "support/gates.hpp"

namespace capstan::conformance {
namespace {

using TwoDevices = PairCase;

TEST_F(TwoDevices, AContextKeepsTheirOrder) {
  const Context reversed{std::vector{second->device, first->device}};
  EXPECT_EQ(first->device.context(), second->device.context());
  EXPECT_FALSE(first->device.is_same_hardware(second->device));
  EXPECT_TRUE(reversed.devices()[0].is_same_hardware(second->device));
  EXPECT_TRUE(reversed.devices()[1].is_same_hardware(first->device));
}

TEST_F(TwoDevices, TakeTurnsOnHostAndSharedMemory) {
  for (const MemoryKind kind : {MemoryKind::host, MemoryKind::shared}) {
    if (kind == MemoryKind::shared && !second->device.capabilities().shared_across_devices) continue;
    for (const Route route : {Route::argument, Route::listed, Route::any}) {
      const auto words = first->make_words(kind, 0);
      Event turn;
      for (int round = 0; round < 5; ++round) {
        first->add(first->queue, words, 1, route, {.after = {turn}, .signal = &turn});
        second->add(second->queue, words, 10, route, {.after = {turn}});
        second->queue.callback([&] { add_on_host(words, 100); }, {.signal = &turn});
      }
      turn.wait();
      EXPECT_TRUE(all_are(words, 555));
    }
  }
}

TEST_F(TwoDevices, EitherQueueCopiesBetweenTheirDeviceMemories) {
  for (const Queue& queue : {first->queue, second->queue}) {
    const auto from = first->make_words(MemoryKind::device, 42);
    const auto to = second->make_words(MemoryKind::device, 0);
    queue.copy(to.data(), from.data(), length);
    queue.finish();
    EXPECT_TRUE(all_are(second->read(to), 42));
  }
}

TEST_F(TwoDevices, OnesDeviceMemoryAndKernelsAreRefusedByTheOther) {
  const auto words = first->make_words(MemoryKind::device, 7);
  EXPECT_ERROR(Errc::invalid_pointer, second->add(second->queue, words, 1));
  EXPECT_ERROR(Errc::invalid_pointer, second->add(second->queue, words, 1, Route::listed));
  EXPECT_ERROR(Errc::invalid_pointer, second->queue.fill(words.data(), 0, length));
  EXPECT_ERROR(Errc::invalid_argument, second->queue.launch(first->kernel("nothing"), {.global = 1}));
  EXPECT_TRUE(second->is_usable(second->queue));
  EXPECT_TRUE(all_are(first->read(words), 7));
}

TEST_F(TwoDevices, FinishingOneIgnoresTheOthersQueues) {
  const Hold hold{second->queue};
  first->device.finish();
  EXPECT_FALSE(second->queue.query());
}

TEST_F(TwoDevices, TheirClocksDoNotCompare) {
  const Event start = Queue{first->device, {.profiling = true}}.record();
  const Event end = Queue{second->device, {.profiling = true}}.record();
  start.wait();
  end.wait();
  EXPECT_TRUE(start.times().has_value() && end.times().has_value());
  EXPECT_FALSE(end.elapsed_since(start).has_value());
}

}  // namespace
}  // namespace capstan::conformance
