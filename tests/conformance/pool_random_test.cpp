// Random use of pools, with only the ordering that the contract demands. Each run takes the next seeds, so
// --gtest_repeat=N runs it longer, and --gtest_random_seed=S starts at seed S.
#include "support/pool_case.hpp"
#include "support/pool_model.hpp"

#include <cstdio>
#include <deque>
#include <random>

namespace capstan::conformance {
namespace {

struct ModelledPool {
  explicit ModelledPool(USMPool made) : pool{std::move(made)}, model{std::make_shared<PoolModel>(pool)} {}

  USMPool pool;
  std::shared_ptr<PoolModel> model;
};

/// A live block. It has no handle to its pool, so that the pool can be dropped under it.
struct StampedBlock {
  std::span<Word> words;
  std::shared_ptr<PoolModel> model;
  bool reaches_host = false;
  Word stamp = 0;
  std::optional<std::size_t> lane{};  ///< The queue of its last use, if that is one of its owner's.
  Event last_use{};                   ///< Otherwise.
};

/// What the threads of one seed share.
struct PoolWorld {
  Stamper& stamper;
  Queue common;
  unsigned threads;
  Reach reach;  ///< `any` only with one thread, since it bars the host from everyone's memory.
  std::atomic<Word> last_stamp = 0;
  std::mutex mutex{};
  std::vector<ModelledPool> pools{};  ///< The default ones first.
  std::vector<StampedBlock> passed_on{};
};

/// One thread's work, on the common queue and two of its own. It lifts its holds before it waits for
/// anything.
class PoolUser {
 public:
  PoolUser(PoolWorld& world, unsigned seed) : world_{world}, random_{seed} {}

  USMPool make_pool() {
    return USMPool{
        device_,
        {.kind = all_kinds[below(all_kinds.size())],
         .release_threshold = below(2) == 0 ? 0 : PoolOptions::unlimited,
         .initial_reserve = below(2) * 20'000,
         .max_size = below(2) == 0 ? (80 + below(400)) * default_alignment : PoolOptions::unlimited,
         .reuse = any_policy()}};
  }

  void step() {
    lane_ = below(queues_.size());
    const std::size_t choice = below(100);
    if (blocks_.empty() || (choice < 30 && blocks_.size() < 10)) return allocate();
    std::swap(blocks_[below(blocks_.size())], blocks_.back());
    if (choice < 55) return free();
    if (choice < 70) return use(blocks_.back());
    if (choice < 74) return exchange_blocks();
    if (choice < 79) return queue().wait(queues_[below(queues_.size())].record());
    if (choice < 85) return static_cast<void>(holds_.emplace_back(queue(), static_cast<Obstacle>(below(2))));
    if (choice < 87) return holds_.empty() ? queue().flush() : holds_.pop_front();
    if (choice < 90) return wait();
    if (choice < 92) return replace_queue();
    change_pool();
  }

  void end() {
    while (!blocks_.empty()) free();
    for (exchange_blocks(); !blocks_.empty(); exchange_blocks()) free();
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  ReusePolicy any_policy() { return {below(3) != 0, below(3) != 0, below(2) != 0}; }
  [[nodiscard]] const Queue& queue() const { return queues_[lane_]; }

  ModelledPool any_pool() {
    const std::lock_guard lock{world_.mutex};
    return world_.pools[below(world_.pools.size())];
  }

  Event last_use_of(const StampedBlock& block) const {
    return block.lane ? queues_[*block.lane].record() : block.last_use;
  }

  void detach(StampedBlock& block) const {
    block.last_use = last_use_of(block);
    block.lane.reset();
  }

  /// Orders the current queue behind the block's last use.
  void follow(StampedBlock& block) const {
    if (block.lane != lane_) queue().wait(last_use_of(block));
    block.lane = lane_;
  }

  void allocate() {
    const auto [pool, model] = any_pool();
    // A few sizes recur, so that blocks are reused whole as well as split and joined.
    const std::size_t count =
        below(2) == 0 ? length << (2 * below(4)) : 1 + below(std::size_t{16} << below(12));
    const std::size_t alignment = below(8) == 0 ? std::size_t{512} << below(5) : default_alignment;
    StampedBlock block{.words = {}, .model = model, .reaches_host = pool.kind() != MemoryKind::device};
    if (below(4) != 0) block.lane = lane_;
    try {
      block.words = {
          block.lane ? pool.allocate<Word>(count, queue(), alignment) : pool.allocate<Word>(count, alignment),
          count};
    } catch (const Error& error) {
      EXPECT_TRUE(error.code() == Errc::out_of_memory && model->is_capped()) << error.what();
      return;
    }
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block.words.data()) % alignment, 0U);
    model->add(block.words);
    model->check(pool, world_.threads == 1);
    if (below(8) != 0) use(block);
    blocks_.push_back(std::move(block));
  }

  void use(StampedBlock& block) {
    if (block.lane && below(3) != 0) lane_ = *block.lane;
    const Word next = ++world_.last_stamp;
    Stamp stamp{.expected = std::exchange(block.stamp, next), .next = next};
    const std::size_t where = block.reaches_host ? below(10) : 9;
    if (where == 0 || (where < 5 && !block.lane && stamp.expected == 0 && world_.reach != Reach::any)) {
      if (block.lane || !block.last_use.query() || world_.reach == Reach::any) holds_.clear();
      for (const Event& launch : last_any_) launch.wait();
      last_use_of(block).wait();
      return world_.stamper.on_host(block.words, stamp);
    }
    follow(block);
    if (where < 4) {
      for (const Event& launch : last_any_) queue().wait(launch);
      world_.stamper.in_callback(queue(), block.words, stamp);
      if (world_.reach == Reach::any) last_callback_[lane_] = queue().record();
      return;
    }
    if (below(3) == 0) stamp.reach = world_.reach;
    if (below(16) == 0) stamp.delay = long_delay / 20;
    if (stamp.reach == Reach::any) {
      for (const Event& callback : last_callback_) queue().wait(callback);
    }
    world_.stamper.in_kernel(queue(), block.words, stamp);
    if (stamp.reach == Reach::any) last_any_[lane_] = queue().record();
  }

  void free() {
    StampedBlock block = std::move(blocks_.back());
    blocks_.pop_back();
    if (below(4) != 0) use(block);
    const PointerInfo info = query_pointer(&block.words.back()).value();
    EXPECT_EQ(info.base, block.words.data());
    EXPECT_EQ(info.size, block.words.size_bytes());
    block.model->remove(block.words);
    if (below(5) == 0) {
      info.pool->free(info.base);
    } else {
      if (below(4) == 0) lane_ = below(queues_.size());
      follow(block);
      info.pool->free(info.base, queue());
    }
    block.model->check(*info.pool, world_.threads == 1);
  }

  /// Takes a block that some thread has passed on, or else passes one on.
  void exchange_blocks() {
    const std::lock_guard lock{world_.mutex};
    const bool takes = !world_.passed_on.empty();
    if (!takes && blocks_.empty()) return;
    if (!takes) detach(blocks_.back());
    auto& from = takes ? world_.passed_on : blocks_;
    (takes ? blocks_ : world_.passed_on).push_back(std::move(from.back()));
    from.pop_back();
  }

  void wait() {
    holds_.clear();
    ways_to_wait[below(2) * below(ways_to_wait.size())].wait(queue());
  }

  void replace_queue() {
    if (queue() == world_.common) return;
    for (StampedBlock& block : blocks_) {
      if (block.lane == lane_) detach(block);
    }
    queues_[lane_] = Queue{device_};
    // The new queue's events will stand in for these.
    queue().wait(last_any_[lane_]);
    queue().wait(last_callback_[lane_]);
  }

  void change_pool() {
    const USMPool pool = any_pool().pool;
    const std::size_t choice = below(5);
    if (choice < 2) return pool.trim(choice * below(4 * mebibyte));
    if (choice == 2) return pool.set_reuse(any_policy());
    if (choice == 3) return pool.set_release_threshold(below(2) * below(4 * mebibyte));
    ModelledPool fresh{make_pool()};
    const std::lock_guard lock{world_.mutex};
    std::swap(fresh, world_.pools[all_kinds.size() + below(world_.pools.size() - all_kinds.size())]);
  }

  PoolWorld& world_;
  std::mt19937 random_;
  Device device_ = world_.common.device();
  std::array<Queue, 3> queues_{world_.common, Queue{device_}, Queue{device_}};
  std::size_t lane_ = 0;  ///< The queue of the current step.
  std::array<Event, 3> last_any_;
  std::array<Event, 3> last_callback_;
  std::vector<StampedBlock> blocks_;
  std::deque<Hold> holds_;
};

void use_pools_at_random(Stamper& stamper, const Queue& common, unsigned seed) {
  constexpr unsigned steps = 600;
  PoolWorld world{.stamper = stamper,
                  .common = common,
                  .threads = seed % 3 == 0 ? 3U : 1U,
                  .reach = seed % 3 == 1 ? Reach::any : Reach::arguments};
  for (const MemoryKind kind : all_kinds) world.pools.emplace_back(common.device().default_pool(kind));
  for (PoolUser maker{world, ~seed}; world.pools.size() < 6;) world.pools.emplace_back(maker.make_pool());

  on_threads(world.threads, [&](unsigned thread) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    PoolUser user{world, seed * 3 + thread};
    for (unsigned step = 0; step < steps / world.threads; ++step) user.step();
    user.end();
  });
  common.device().finish();
  for (const auto& [pool, model] : world.pools) {
    model->check(pool, world.threads == 1);
    EXPECT_EQ(pool.stats().used_bytes, 0U);
    pool.trim();
    EXPECT_TRUE(eventually([&handle = pool] { return handle.stats().reserved_bytes == 0; }));
  }
}

TEST_F(Pools, RandomUseSpoilsNoBlockMatchesAModelAndGivesEverythingBack) {
  static auto next_seed = static_cast<unsigned>(std::max(GTEST_FLAG_GET(random_seed), 1));
  for (int run = 0; run < 12 && !HasFailure(); ++run) {
    const unsigned seed = next_seed++;
    // A crash or a hang prints no trace.
    std::fprintf(stderr, "seed %u\n", seed);
    SCOPED_TRACE("seed " + std::to_string(seed));
    use_pools_at_random(stamper, queue, seed);
    expect_clean_end();
  }
}

}  // namespace
}  // namespace capstan::conformance
