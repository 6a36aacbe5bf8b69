// When memory goes back to the driver.
#include "support/pool_case.hpp"

#include <future>

namespace capstan::conformance {
namespace {

/// One of the things that clean up after a queue.
struct Ending {
  const char* name;
  void (*end)(std::optional<Queue>&);
  bool in_background = false;

  [[nodiscard]] bool leads_to(const std::function<bool()>& state) const {
    return in_background ? eventually(state) : state();
  }
};

constexpr std::array<Ending, 4> endings{{
    {"Queue::finish", [](std::optional<Queue>& queue) { queue->finish(); }},
    {"Device::finish", [](std::optional<Queue>& queue) { queue->device().finish(); }},
    {"dropping a busy queue", [](std::optional<Queue>& queue) { queue.reset(); }, true},
    {"dropping an idle queue",
     [](std::optional<Queue>& queue) {
       queue->record().wait();
       queue.reset();
     },
     true},
}};

std::size_t reserved_by(std::span<const USMPool> pools) {
  std::size_t sum = 0;
  for (const USMPool& pool : pools) sum += pool.stats().reserved_bytes;
  return sum;
}

/// The default pools and as many new ones, in turn, all with a threshold of zero.
std::vector<USMPool> mixed_pools(const Device& device) {
  std::vector<USMPool> pools;
  for (const MemoryKind kind : all_kinds) {
    pools.push_back(device.default_pool(kind));
    pools.back().set_release_threshold(0);
    pools.emplace_back(device, PoolOptions{.kind = kind, .release_threshold = 0});
  }
  return pools;
}

TEST_F(Pools, CleanUpReachesTheOnlyPoolWithFreedBlocksWhereverItComes) {
  const std::vector<USMPool> pools = mixed_pools(device);
  for (const Ending& ending : endings) {
    for (const USMPool& chosen : pools) {
      SCOPED_TRACE(std::string{ending.name} + ", " + chosen.options().name);
      std::optional<Queue> own{device};
      // The queue has freed into the others too, and taken those blocks back, so they have nothing to clean.
      std::vector<Allocation<Word>> live;
      for (const USMPool& pool : pools) {
        if (pool == chosen) continue;
        pool.free(pool.allocate<Word>(length, *own), *own);
        live.emplace_back(pool.allocate<Word>(length, *own), length);
      }
      const std::size_t kept = reserved_by(pools);
      use_and_free(chosen, *own);
      ASSERT_GT(reserved_by(pools), kept);
      ending.end(own);
      ASSERT_TRUE(ending.leads_to([&] { return reserved_by(pools) == kept && driver_holds(kept); }));
      live.clear();
      device.finish();
      for (const USMPool& pool : pools) pool.trim();
      ASSERT_TRUE(eventually([&] { return reserved_by(pools) == 0 && driver_holds(0); }));
    }
  }
}

TEST_F(Pools, CleanUpCoversDefaultAndUserPoolsTogetherAndKeepsToEachThreshold) {
  const std::vector<USMPool> pools = mixed_pools(device);
  const USMPool keeper{device};
  for (const Ending& ending : endings) {
    SCOPED_TRACE(ending.name);
    std::optional<Queue> own{device};
    use_and_free(keeper, *own);
    const std::size_t kept = keeper.stats().reserved_bytes;
    for (const USMPool& pool : pools) use_and_free(pool, *own);
    ending.end(own);
    ASSERT_TRUE(ending.leads_to([&] { return reserved_by(pools) == 0 && driver_holds(kept); }));
    EXPECT_EQ(keeper.stats().reserved_bytes, kept);
  }
}

TEST_F(Pools, CleanUpStopsAtTheThresholdAndALowerOneTakesEffectAtTheNextFinish) {
  const USMPool pool{device};
  {
    const Temporary<char> first{pool, 8 * mebibyte, queue};
    const Temporary<char> second{pool, pool.stats().reserved_bytes, queue};
  }
  const std::size_t both = pool.stats().reserved_bytes;
  pool.set_release_threshold(both - 1);
  queue.finish();
  const std::size_t left = pool.stats().reserved_bytes;
  EXPECT_LT(left, both);
  EXPECT_GT(left, 0U);
  EXPECT_TRUE(driver_holds(left));

  pool.set_release_threshold(0);
  other.finish();
  EXPECT_EQ(pool.stats().reserved_bytes, 0U);
  EXPECT_TRUE(driver_holds(0));
}

TEST_F(Pools, CleanUpLeavesABlockThatAnotherQueueStillUses) {
  for_each_obstacle([&](Obstacle obstacle) {
    for (const Ending& ending : endings) {
      if (ending.name == std::string_view{"Device::finish"}) continue;
      SCOPED_TRACE(ending.name);
      const OneBlockPool one{device, {.release_threshold = 0}};
      std::optional<Queue> own{device};
      const std::span<Word> words = one.take(*own);
      stamper.in_kernel(*own, words, {.next = 1});
      other.wait(own->record());
      Hold hold{other, obstacle};
      stamper.in_kernel(other, words, {.expected = 1});
      one.pool.free(words.data(), other);

      use_and_free(one.pool, *own);
      ending.end(own);
      ASSERT_TRUE(
          ending.leads_to([&] { return one.reserved() == one.bytes() && driver_holds(one.bytes()); }));
      hold.release();
      other.finish();
      EXPECT_EQ(one.reserved(), 0U);
    }
  });
}

TEST_F(Pools, CleanUpOfADroppedQueueFollowsItsWork) {
  for_each_obstacle([&](Obstacle obstacle) {
    const USMPool pool{device, {.release_threshold = 0}};
    std::optional<Queue> own{device};
    Hold hold{*own, obstacle};
    use_and_free(pool, *own);
    own.reset();
    queue.finish();
    pool.trim();
    EXPECT_GT(pool.stats().reserved_bytes, 0U);
    hold.release();
    EXPECT_TRUE(eventually([&] { return pool.stats().reserved_bytes == 0 && driver_holds(0); }));
  });
}

TEST_F(Pools, CleanUpLeavesABlockThatWasFreedAfterTheFinishBegan) {
  // Nothing shows that a finish has begun. One that began too late does not return, and gets another try.
  for (std::chrono::milliseconds patience{5};; patience *= 2) {
    const OneBlockPool one{device, {.release_threshold = 0}};
    Hold before{queue};
    use_and_free(one.pool, queue, one.count);
    const auto finish = std::async(std::launch::async, [&] { queue.finish(); });
    EXPECT_EQ(finish.wait_for(patience), std::future_status::timeout);

    Hold after{queue};
    use_and_free(one.pool, queue, one.count);
    before.release();
    if (finish.wait_for(10 * patience) == std::future_status::timeout) continue;
    EXPECT_EQ(one.reserved(), one.bytes());
    use_and_free(one.pool, other, one.count);
    EXPECT_GT(one.reserved(), one.bytes());
    after.release();
    device.finish();
    EXPECT_EQ(one.reserved(), 0U);
    return;
  }
}

TEST_F(Pools, AFinishThatReportsAFailureStillCleansUp) {
  const USMPool pool{device, {.release_threshold = 0}};
  queue.callback([] { throw std::runtime_error{"on purpose"}; });
  use_and_free(pool, queue);
  EXPECT_ERROR(Errc::callback_failed, queue.finish());
  EXPECT_EQ(pool.stats().reserved_bytes, 0U);
}

TEST_F(Pools, ADroppedPoolLastsUntilItsLastBlockIsFreed) {
  for (const MemoryKind kind : all_kinds) {
    const std::span words{USMPool{device, {.kind = kind, .name = "orphan"}}.allocate<Word>(length), length};
    stamper.in_kernel(queue, words, {.next = 1});
    queue.finish();
    EXPECT_EQ(query_pointer(words.data())->pool->options().name, "orphan");
    stamper.in_kernel(queue, words, {.expected = 1});
    deallocate(words.data());
    queue.finish();
    EXPECT_TRUE(driver_holds(0));
  }
}

TEST_F(Pools, ADroppedPoolLastsUntilTheWorkBeforeItsPendingFreesIsOver) {
  for (const Ending& ending : endings) {
    for (const MemoryKind kind : all_kinds) {
      SCOPED_TRACE(std::string{ending.name} + ", " + std::string{to_string(kind)});
      std::optional<Queue> own{device};
      std::optional<USMPool> pool{std::in_place, device, PoolOptions{.kind = kind}};
      Hold hold{*own};
      use_and_free(*pool, *own);
      const std::size_t reserved = pool->stats().reserved_bytes;
      pool.reset();
      queue.finish();
      EXPECT_TRUE(driver_holds(reserved));
      hold.release();
      ending.end(own);
      ASSERT_TRUE(ending.leads_to([&] { return driver_holds(0); }));
    }
  }
}

}  // namespace
}  // namespace capstan::conformance
