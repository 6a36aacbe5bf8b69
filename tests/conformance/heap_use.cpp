// Replaces operator new for the whole executable, to count a thread's calls.
#include "support/fixture.hpp"
#include "support/scenario.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {
thread_local std::size_t heap_allocations = 0;
}

// Not inlined, or the compiler takes `new` and `free` for a mismatched pair.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++heap_allocations;
  if (void* memory = std::malloc(bytes != 0 ? bytes : 1)) return memory;
  throw std::bad_alloc{};
}

[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++heap_allocations;
  void* memory = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  if (posix_memalign(&memory, boundary, bytes != 0 ? bytes : 1) != 0) throw std::bad_alloc{};
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace capstan::conformance {
namespace {

/// Gives the sum that the launches leave in each word of each kind of memory.
std::vector<Word> expect_launches_allocate_nothing(Workbench& bench) {
  std::vector<Word> sums;
  const Kernel& add = bench.kernel("add");
  for (const MemoryKind kind : all_kinds) {
    const auto words = bench.make_words(kind, 0);
    const auto count_allocations = [&](Word launches) {
      const std::size_t before = heap_allocations;
      for (Word i = 0; i < launches; ++i) {
        bench.queue.launch(add, {.global = length, .reach = Reach::arguments}, words, i % 2);
      }
      return heap_allocations - before;
    };
    count_allocations(10);
    EXPECT_EQ(count_allocations(2000), 0U);
    bench.queue.finish();
    for (const Word sum : bench.read(words)) sums.push_back(sum);
  }
  return sums;
}

/// Expects that, once warm, temporaries of two sizes allocate nothing, with `use` between their two ends.
void expect_temporaries_allocate_nothing(const Queue& queue, const std::function<void(Word*)>& use) {
  for (const MemoryKind kind : all_kinds) {
    for (const USMPool& pool : {queue.device().default_pool(kind), USMPool{queue.device(), {.kind = kind}}}) {
      const auto count_allocations = [&](int rounds) {
        const std::size_t before = heap_allocations;
        for (int i = 0; i < rounds; ++i) {
          const Temporary<Word> small{pool, length, queue};
          const Temporary<Word> large{pool, 100 * length, queue};
          use(small.data());
          use(large.data());
        }
        return heap_allocations - before;
      };
      count_allocations(10);
      EXPECT_EQ(count_allocations(300), 0U) << to_string(kind);
      queue.finish();
    }
  }
}

void expect_launches_on_temporaries_allocate_nothing(Workbench& bench) {
  const Kernel& add = bench.kernel("add");
  expect_temporaries_allocate_nothing(bench.queue, [&](Word* words) {
    bench.queue.launch(add, {.global = length, .reach = Reach::arguments}, words, Word{1});
  });
}

SCENARIO(launch_on_idle_driver) {
  Workbench bench{Device::select()};
  expect_launches_allocate_nothing(bench);
  expect_launches_on_temporaries_allocate_nothing(bench);
}

using HeapUse = Case;

TEST_F(HeapUse, AWarmAllocateAndFreeAllocatesNothing) {
  expect_temporaries_allocate_nothing(queue, [](Word*) {});
}

TEST_F(HeapUse, AWarmLaunchAllocatesNothingEvenBetweenAnAllocateAndAFree) {
  if (simulates(sim::Api::level_zero)) {
    // This driver allocates for each launch that it runs.
    EXPECT_TRUE(
        launch_on_idle_driver.run({{"CAPSTAN_SIM_LAUNCHES", "skip"}, {"ZE_ENABLE_VALIDATION_LAYER", "0"}})
            .exited_with(0));
    return;
  }
  const std::string& platform = device.properties().platform;
  if (platform != "Portable Computing Language" && platform != "NVIDIA CUDA") {
    GTEST_SKIP() << "needs a driver that never calls operator new in a launch";
  }
  EXPECT_TRUE(all_are(expect_launches_allocate_nothing(*this), 1005));
  expect_launches_on_temporaries_allocate_nothing(*this);
}

}  // namespace
}  // namespace capstan::conformance
