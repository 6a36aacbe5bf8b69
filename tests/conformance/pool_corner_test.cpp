// Pools under driver faults, and in programs that seldom finish.
#include "support/gates.hpp"
#include "support/pool_case.hpp"

#include <algorithm>

namespace capstan::conformance {
namespace {

constexpr std::size_t small_limit = std::size_t{64} << 10U;

TEST_F(Pools, DroppedOnesDoNotPileUpInAProgramThatWaitsOnlyForEvents) {
  if (simulator == nullptr) GTEST_SKIP() << needs_simulator;
  const std::size_t before = simulator->allocated_bytes();
  for (int round = 0; round < 20; ++round) {
    use_and_free(USMPool{device, {.max_size = small_limit}}, queue);
    queue.record().wait();
  }
  EXPECT_LE(simulator->allocated_bytes() - before, small_limit + slab_padding);
}

TEST_F(Pools, AFreeBehindAHoldDoesNotHideItsNeighbourFromOtherQueues) {
  constexpr std::size_t count = 7500;
  const USMPool pool{device, {.max_size = small_limit}};
  Temporary<Word> early{pool, count, queue};
  Temporary<Word> late{pool, count, queue};
  stamper.in_kernel(queue, early.span(), {.next = 1});
  early.reset();
  const Hold hold{queue};
  late.reset();
  const Temporary<char> small{pool, 100, queue};
  EXPECT_EQ((Temporary<Word>{pool, 5000, other}.size()), 5000U);
}

TEST_F(Pools, AFullPoolGivesItsQueueAPendingBlockOfAnySize) {
  for (const MemoryKind kind : all_kinds) {
    const USMPool pool{device, {.kind = kind, .max_size = small_limit}};
    const Hold hold{queue};
    const void* const place = Temporary<char>{pool, small_limit, queue}.data();
    EXPECT_EQ((Temporary<char>{pool, 100, queue}.data()), place);
  }
}

TEST_F(Pools, AFinishCleansUpWhatItsOwnCallbackFrees) {
  const USMPool pool{device, {.release_threshold = 0}};
  Allocation<Word> words{pool.allocate<Word>(length), length};
  const Gate finishing;
  queue.callback([finishing, owned = std::move(words)] { finishing.wait(); });
  on_threads(2, [&](unsigned thread) { thread == 0 ? queue.finish() : finishing.open(); });
  EXPECT_EQ(pool.stats().reserved_bytes, 0U);
}

TEST_F(Pools, DeviceFinishCleansUpAfterAQueueThatIsJustEnding) {
  const USMPool pool{device, {.release_threshold = 0, .max_size = small_limit}};
  for (int round = 0; round < 100; ++round) {
    Allocation<Word> words{pool.allocate<Word>(length), length};
    Queue{device}.fill(words.data(), 1, length);
    words.reset();
    device.finish();
    ASSERT_EQ(pool.stats().reserved_bytes, 0U) << round;
  }
}

TEST_F(Pools, ThreadsTakeSlabsFromTheDriverWhileOthersGiveThemBack) {
  on_threads(3, [&](unsigned thread) {
    for (Word round = 0; round < 20; ++round) {
      const USMPool pool{device, {.kind = MemoryKind::shared, .max_size = small_limit}};
      const Allocation<Word> words{pool.allocate<Word>(length), length};
      std::ranges::fill(words, thread + round);
      EXPECT_TRUE(all_are(words, thread + round));
      const Queue own{device};
      own.fill(words.data(), round, length);
      own.finish();
      EXPECT_TRUE(all_are(words, round));
    }
  });
}

TEST_F(Pools, ADriverWithNoRoomToMapOrUnmapCostsNoMemory) {
  if (simulator == nullptr || simulator->api() != sim::Api::opencl)
    GTEST_SKIP() << "needs the simulated coarse-grain driver";
  constexpr int no_room = -4;  // CL_MEM_OBJECT_ALLOCATION_FAILURE
  const USMPool hoard{device, {.initial_reserve = mebibyte}};
  const USMPool pool{device, {.kind = MemoryKind::shared, .max_size = 4096}};
  simulator->fail_call("clEnqueueSVMMap", 1, no_room);
  void* const all = pool.allocate_bytes(4096);
  EXPECT_EQ(hoard.stats().reserved_bytes, 0U);
  simulator->fail_call("clEnqueueSVMUnmap", 1, no_room, 3);
  pool.free(all);
  simulator->clear_failures();
  EXPECT_EQ((Temporary<char>{pool, 4096, queue}.size()), 4096U);
}

}  // namespace
}  // namespace capstan::conformance
