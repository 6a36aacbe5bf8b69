#include "support/pool_case.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace capstan::conformance {
namespace {

struct PoolSuite {
  DriverAudit audit;
  Device device = fresh_device();
  Stamper stamper{device};
};

std::optional<PoolSuite> pool_suite;

PoolOptions with_one_slab(PoolOptions options) {
  options.initial_reserve = mebibyte / 16;
  return options;
}

}  // namespace

bool eventually(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{10};
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

OneBlockPool::OneBlockPool(const Device& device, PoolOptions options)
    : pool{device, with_one_slab(std::move(options))}, count{reserved() / sizeof(Word)} {}

void Pools::SetUpTestSuite() { pool_suite.emplace(); }
void Pools::TearDownTestSuite() { pool_suite.reset(); }

Pools::Pools()
    : Workbench{pool_suite->device}, simulator{pool_suite->audit.simulator}, stamper{pool_suite->stamper} {
  if (simulator == nullptr) return;
  bytes_at_start_ = simulator->allocated_bytes();
  slabs_at_start_ = simulator->live_objects().count("allocation");
  memory_limit_ = simulator->memory_limit();
}

void Pools::TearDown() { expect_clean_end(); }

void Pools::expect_clean_end() {
  if (simulator != nullptr) simulator->set_memory_limit(memory_limit_);
  device.finish();
  for (const MemoryKind kind : all_kinds) {
    const USMPool pool = device.default_pool(kind);
    pool.set_release_threshold(PoolOptions::unlimited);
    pool.set_reuse({});
    pool.trim();
    pool.reset_peaks();
    EXPECT_EQ(pool.stats().used_bytes, 0U) << to_string(kind);
  }
  EXPECT_TRUE(eventually([&] { return driver_holds(0); }))
      << "the driver holds " << simulator->allocated_bytes() << " bytes; before, " << bytes_at_start_;
  EXPECT_TRUE(stamper.take_verdict());
  if (simulator == nullptr) return;
  for (const std::string& violation : simulator->take_violations()) ADD_FAILURE() << violation;
}

bool Pools::driver_holds(std::size_t bytes) const {
  if (simulator == nullptr) return true;
  const std::size_t slabs = simulator->live_objects().count("allocation") - slabs_at_start_;
  return simulator->allocated_bytes() == bytes_at_start_ + bytes + slabs * slab_padding;
}

void Pools::use_and_free(const USMPool& pool, const Queue& on, std::size_t count) {
  const std::span words{pool.allocate<Word>(count, on), count};
  const Word stamp = ++last_stamp_;
  stamper.in_kernel(on, words, {.next = stamp});
  stamper.in_kernel(on, words, {.expected = stamp});
  pool.free(words.data(), on);
}

}  // namespace capstan::conformance
