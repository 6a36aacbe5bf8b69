#include "core/heap.hpp"

#include <capstan/allocation.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace capstan::core {
namespace {

constexpr std::size_t granule = default_alignment;
constexpr Address slab_start = 0x100000;

TEST(Heap, TakesTheSmallestHoleThatFits) {
  Heap heap;
  heap.add_slab(slab_start, 8 * granule);
  heap.add_slab(2 * slab_start, 2 * granule);
  EXPECT_EQ(heap.take(granule + 1, 1)->start, 2 * slab_start);
  EXPECT_EQ(heap.take(1, 1)->start, slab_start);
  EXPECT_FALSE(heap.take(7 * granule + 1, 1));
}

TEST(Heap, NeverMergesSlabsThatAdjoin) {
  Heap heap;
  heap.add_slab(slab_start, granule);
  heap.add_slab(slab_start + granule, granule);
  const Extent first = *heap.take(granule, 1);
  const Extent second = *heap.take(granule, 1);
  EXPECT_TRUE(heap.give(first));
  EXPECT_TRUE(heap.give(second));
  EXPECT_FALSE(heap.take(2 * granule, 1));
}

TEST(Heap, AlignsBlocksInASlabThatIsNotAligned) {
  Heap heap;
  heap.add_slab(slab_start + 128, 4096 + granule);
  EXPECT_EQ(heap.take(granule, 4096)->start, slab_start + 4096);
  EXPECT_EQ(heap.take(1, 1)->start, slab_start + granule);
}

TEST(Heap, OffersNothingOfARemovedSlab) {
  Heap heap;
  heap.add_slab(slab_start + 128, 4 * granule);
  ASSERT_EQ(heap.unused_slabs(), std::vector<Address>{slab_start + 128});
  heap.remove_slab(slab_start + 128);
  EXPECT_FALSE(heap.take(1, 1));
  EXPECT_TRUE(heap.unused_slabs().empty());
}

TEST(Heap, RandomBlocksNeverOverlapAndMergeBackIntoTheWholeSlab) {
  constexpr std::size_t size = std::size_t{1} << 20U;
  Heap heap;
  heap.add_slab(slab_start, size);
  std::mt19937 random{1};
  std::vector<Extent> live;
  for (int round = 0; round < 5000; ++round) {
    const std::size_t alignment = std::size_t{1} << random() % 14;
    const auto taken = random() % 2 == 0 ? heap.take(1 + random() % 20000, alignment) : std::nullopt;
    if (taken) {
      ASSERT_EQ(taken->start % alignment, 0U);
      ASSERT_TRUE(taken->start >= slab_start && taken->start + taken->size <= slab_start + size);
      ASSERT_TRUE(std::ranges::all_of(live, [&](const Extent& other) {
        return other.start + other.size <= taken->start || taken->start + taken->size <= other.start;
      }));
      live.push_back(*taken);
    } else if (!live.empty()) {
      std::swap(live[random() % live.size()], live.back());
      ASSERT_EQ(heap.give(live.back()), live.size() == 1);
      live.pop_back();
    }
  }
  for (const Extent& extent : live) heap.give(extent);
  EXPECT_TRUE(heap.take(size, 1));
}

}  // namespace
}  // namespace capstan::core
