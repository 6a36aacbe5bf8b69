// Who may have a freed block, and when.
#include "support/pool_case.hpp"

namespace capstan::conformance {
namespace {

/// Runs `body` for each kind with only `flag` on, and with every flag off. Its last argument says which.
void with_and_without(const Device& device, bool ReusePolicy::* flag,
                      const std::function<void(const OneBlockPool&, bool)>& body) {
  for (const MemoryKind kind : all_kinds) {
    for (const bool on : {true, false}) {
      SCOPED_TRACE(std::string{to_string(kind)} + (on ? " memory, on" : " memory, off"));
      ReusePolicy reuse = no_reuse;
      reuse.*flag = on;
      body({device, {.kind = kind, .reuse = reuse}}, on);
      device.finish();
    }
  }
}

/// Takes the pool's block, uses it on `on` and frees it there.
const Word* occupy(const Stamper& stamper, const OneBlockPool& one, const Queue& on, Word delay = 0) {
  const std::span<Word> words = one.take(on);
  stamper.in_kernel(on, words, {.next = 1});
  stamper.in_kernel(on, words, {.expected = 1, .next = 2, .delay = delay});
  one.pool.free(words.data(), on);
  return words.data();
}

/// Whether an allocation on `on` gets `block` without growth. What it gets is used at once, and freed.
bool reuses(const Stamper& stamper, const OneBlockPool& one, const Queue& on, const Word* block) {
  const std::span<Word> words = one.take(on);
  stamper.in_kernel(on, words, {.next = 3});
  stamper.in_kernel(on, words, {.expected = 3, .next = 4});
  on.flush();
  one.pool.free(words.data(), on);
  return words.data() == block && one.pool.stats().peak_reserved_bytes == one.bytes();
}

TEST_F(Pools, TheFreeingQueueHasItsBlockBackAtOnceWhateverThePolicy) {
  for_each_obstacle([&](Obstacle obstacle) {
    for (const MemoryKind kind : all_kinds) {
      const OneBlockPool one{device, {.kind = kind, .reuse = no_reuse}};
      Hold hold{queue, obstacle};
      EXPECT_TRUE(reuses(stamper, one, queue, occupy(stamper, one, queue)));
    }
  });
}

TEST_F(Pools, AllocatingAndFreeingInQueueOrderKeepsEachUseApart) {
  constexpr Word rounds = 20;
  for (const MemoryKind kind : all_kinds) {
    const USMPool pool{device, {.kind = kind}};
    std::vector<Word> results(rounds);
    Hold hold{queue};
    for (Word round = 0; round < rounds; ++round) {
      Word* words = pool.allocate<Word>(length, queue);
      queue.fill(words, round, length);
      add(queue, {words, length}, 100);
      queue.copy(&results[round], words + round, 1);
      pool.free(words, queue);
    }
    const Allocation<Word> for_anyone{pool.allocate<Word>(length), length};
    other.fill(for_anyone.data(), 7, length);
    other.finish();
    hold.release();
    queue.finish();
    for (Word round = 0; round < rounds; ++round) EXPECT_EQ(results[round], round + 100);
    EXPECT_TRUE(all_are(read(for_anyone), 7));
  }
}

TEST_F(Pools, PendingBlocksSplitAndCoalesceOnTheirQueue) {
  const OneBlockPool one{device, {.reuse = no_reuse}};
  Hold hold{queue};
  const Word* whole = occupy(stamper, one, queue);
  {
    std::array<Temporary<Word>, 3> parts;
    for (auto& part : parts) part = {one.pool, one.count / 4, queue};
    for (const auto& part : parts) stamper.in_kernel(queue, part.span(), {.next = 5});
    parts[1].reset();
  }
  EXPECT_TRUE(reuses(stamper, one, queue, whole));
}

TEST_F(Pools, AnyQueueHasABlockOnceTheFreeingOneHasFinishedWhateverThePolicy) {
  const OneBlockPool one{device, {.reuse = no_reuse}};
  const Word* block = occupy(stamper, one, queue);
  queue.finish();
  EXPECT_TRUE(reuses(stamper, one, other, block));
}

TEST_F(Pools, WhenCompleteGivesAnotherQueueABlockWhoseWorkIsOver) {
  with_and_without(device, &ReusePolicy::when_complete, [&](const OneBlockPool& one, bool on) {
    const Word* block = occupy(stamper, one, queue);
    const Event freed = queue.record();
    Hold later{queue};
    freed.wait();
    EXPECT_EQ(reuses(stamper, one, other, block), on);
  });
}

TEST_F(Pools, FollowEventsGivesABlockToAQueueThatWaitsBehindTheFree) {
  for_each_obstacle([&](Obstacle obstacle) {
    with_and_without(device, &ReusePolicy::follow_events, [&](const OneBlockPool& one, bool on) {
      Hold hold{queue, obstacle};
      const Word* block = occupy(stamper, one, queue);
      other.wait(queue.record());
      EXPECT_EQ(reuses(stamper, one, other, block), on);
    });
  });
}

TEST_F(Pools, FollowEventsSeesACommandsWaitThroughAThirdQueue) {
  const Queue third{device};
  with_and_without(device, &ReusePolicy::follow_events, [&](const OneBlockPool& one, bool on) {
    const Word* block = occupy(stamper, one, queue, long_delay);
    third.wait(queue.record());
    other.copy_bytes(nullptr, nullptr, 0, {.after = {third.record()}});
    EXPECT_EQ(reuses(stamper, one, other, block), on);
  });
}

TEST_F(Pools, InsertWaitsOrdersAQueueBehindTheFreeRatherThanGrow) {
  with_and_without(device, &ReusePolicy::insert_waits, [&](const OneBlockPool& one, bool on) {
    EXPECT_EQ(reuses(stamper, one, other, occupy(stamper, one, queue, long_delay)), on);
    other.finish();
  });
}

TEST_F(Pools, InsertWaitsDoesNotWaitForAHoldThatCameAfterTheFree) {
  for_each_obstacle([&](Obstacle obstacle) {
    const OneBlockPool one{device, {.reuse = all_reuse}};
    const Word* block = occupy(stamper, one, queue, long_delay);
    Hold hold{queue, obstacle};
    reuses(stamper, one, other, block);
    EXPECT_TRUE(other.record().wait_for(std::chrono::seconds{10}));
    hold.release();
    device.finish();
  });
}

TEST_F(Pools, NoPolicyGivesAwayABlockBehindAHoldNorFollowsAnEventBeforeItsUse) {
  for_each_obstacle([&](Obstacle obstacle) {
    for (const MemoryKind kind : all_kinds) {
      const OneBlockPool one{device, {.kind = kind, .reuse = all_reuse}};
      const Event early = queue.record();
      Hold hold{queue, obstacle};
      const Word* block = occupy(stamper, one, queue);
      other.wait(early);
      EXPECT_FALSE(reuses(stamper, one, other, block));
      other.finish();
    }
  });
}

TEST_F(Pools, AnImmediateAllocationNeverGetsABlockThatIsStillInUse) {
  for (const MemoryKind kind : all_kinds) {
    const OneBlockPool one{device, {.kind = kind, .reuse = all_reuse}};
    Hold hold{queue};
    const Word* block = occupy(stamper, one, queue);
    const Allocation<Word> for_anyone{one.take().data(), one.count};
    EXPECT_NE(for_anyone.data(), block);
  }
}

TEST_F(Pools, AnImmediateFreeWaitsForEveryQueue) {
  const OneBlockPool one{device, {.reuse = all_reuse}};
  const std::span<Word> words = one.take(queue);
  Hold hold{other};
  stamper.in_kernel(other, words, {});
  one.pool.free(words.data());
  queue.finish();
  EXPECT_FALSE(reuses(stamper, one, queue, words.data()));
}

TEST_F(Pools, AChangedPolicyAppliesToBlocksAlreadyFreed) {
  const OneBlockPool one{device, {.reuse = no_reuse}};
  const Word* block = occupy(stamper, one, queue);
  queue.record().wait();
  one.pool.set_reuse({});
  EXPECT_TRUE(reuses(stamper, one, other, block));
}

TEST_F(Pools, ABlockFreedOnAnotherQueueBelongsToThatQueue) {
  for (const MemoryKind kind : all_kinds) {
    const OneBlockPool one{device, {.kind = kind, .reuse = all_reuse}};
    const std::span<Word> words = one.take(queue);
    stamper.in_kernel(queue, words, {.next = 7});
    other.wait(queue.record());
    Hold hold{other};
    stamper.in_kernel(other, words, {.expected = 7});
    one.pool.free(words.data(), other);
    queue.finish();
    EXPECT_TRUE(reuses(stamper, one, other, words.data()));
    EXPECT_FALSE(reuses(stamper, one, queue, words.data()));
    queue.finish();
  }
}

}  // namespace
}  // namespace capstan::conformance
