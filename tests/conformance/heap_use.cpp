// Replaces operator new for the whole executable, to count a thread's calls.
#include "support/fixture.hpp"
#include "support/scenario.hpp"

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

SCENARIO(launch_on_idle_driver) {
  Workbench bench{Device::select()};
  expect_launches_allocate_nothing(bench);
}

using HeapUse = Case;

TEST_F(HeapUse, AWarmLaunchAllocatesNothing) {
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
}

}  // namespace
}  // namespace capstan::conformance
