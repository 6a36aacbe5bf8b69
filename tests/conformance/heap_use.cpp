// Replaces operator new for the whole executable, to count a thread's calls.
#include "support/fixture.hpp"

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

using HeapUse = Case;

TEST_F(HeapUse, AWarmLaunchAllocatesNothing) {
  const std::string& platform = device.properties().platform;
  if (platform != "Portable Computing Language" && platform != "NVIDIA CUDA") {
    GTEST_SKIP() << "needs a driver that never calls operator new in a launch";
  }
  const Kernel& add_kernel = kernel("add");
  for (const MemoryKind kind : all_kinds) {
    const auto words = make_words(kind, 0);
    const auto count_allocations = [&](int launches) {
      const std::size_t before = heap_allocations;
      for (int i = 0; i < launches; ++i) {
        queue.launch(add_kernel, {.global = length, .reach = Reach::arguments}, words, Word{1});
      }
      return heap_allocations - before;
    };
    count_allocations(10);
    EXPECT_EQ(count_allocations(2000), 0U);
    queue.finish();
    EXPECT_TRUE(all_are(read(words), 2010));
  }
}

}  // namespace
}  // namespace capstan::conformance
