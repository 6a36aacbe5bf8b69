#pragma once

#include "support/fixture.hpp"
#include "support/gates.hpp"
#include "support/stamper.hpp"

namespace capstan::conformance {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;
inline constexpr std::size_t slab_padding = 512;  ///< See `PoolStats::reserved_bytes`.
inline constexpr std::array host_kinds{MemoryKind::host, MemoryKind::shared};
inline constexpr ReusePolicy no_reuse{.when_complete = false, .follow_events = false, .insert_waits = false};
inline constexpr ReusePolicy all_reuse{.when_complete = true, .follow_events = true, .insert_waits = true};
inline constexpr const char* needs_simulator = "needs a simulated driver";

/// Whether `done` comes true within ten seconds, for what another thread does in its own time.
bool eventually(const std::function<bool()>& done);

/// A pool with a single slab, which one block fills. Another block is thus either a reuse or growth.
struct OneBlockPool {
  OneBlockPool(const Device& device, PoolOptions options);

  [[nodiscard]] std::span<Word> take() const { return {pool.allocate<Word>(count), count}; }
  [[nodiscard]] std::span<Word> take(const Queue& on) const {
    return {pool.allocate<Word>(count, on), count};
  }
  [[nodiscard]] std::size_t bytes() const { return count * sizeof(Word); }
  [[nodiscard]] std::size_t reserved() const { return pool.stats().reserved_bytes; }

  USMPool pool;
  std::size_t count;
};

/// The cases about pools. They share one context, which is slow to make on a GPU. Each ends with the checks
/// that no stamp was spoiled, and that a simulated driver has all its memory back.
class Pools : public testing::Test, public Workbench {
 public:
  static void SetUpTestSuite();
  static void TearDownTestSuite();

 protected:
  Pools();
  void TearDown() override;

  /// Finishes the device, empties its default pools, and makes those checks.
  void expect_clean_end();

  /// Whether a simulated driver has gained slabs of just `bytes` since the case began. Others cannot tell.
  [[nodiscard]] bool driver_holds(std::size_t bytes) const;

  /// Allocates on `on`, stamps the block and checks it in two kernels, and frees it there.
  void use_and_free(const USMPool& pool, const Queue& on, std::size_t count = length);

  sim::Control* const simulator;  ///< Null unless the device is simulated.
  Stamper& stamper;
  const Queue other{device};

 private:
  std::size_t bytes_at_start_ = 0;
  std::size_t slabs_at_start_ = 0;
  std::size_t memory_limit_ = 0;
  std::atomic<Word> last_stamp_ = 1000;
};

}  // namespace capstan::conformance
