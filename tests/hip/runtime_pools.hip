// Stream-ordered allocation.
#include "runtime_support.hpp"

#include <cstdint>

namespace runtime {

struct Pool : Owned<hipMemPool_t> {
  Pool() {
    hipMemPoolProps description{};
    description.allocType = hipMemAllocationTypePinned;
    description.location.type = hipMemLocationTypeDevice;
    CHECK_OK(hipMemPoolCreate(&handle, &description));
  }
  ~Pool() { static_cast<void>(hipMemPoolDestroy(handle)); }

  [[nodiscard]] std::uint64_t bytes(hipMemPoolAttr attribute) const {
    std::uint64_t value = 1;
    CHECK_OK(hipMemPoolGetAttribute(handle, attribute, &value));
    return value;
  }

  void set(hipMemPoolAttr attribute, std::uint64_t value) const {
    CHECK_OK(hipMemPoolSetAttribute(handle, attribute, &value));
  }
};

constexpr std::uint64_t mebibyte = 1 << 20;

TEST(allocating_and_freeing_in_a_stream_do_not_wait_for_it) {
  const Buffer<int> results{3};
  const Stream stream;
  int* kept = nullptr;
  Gate gate{stream};
  for (int round = 0; round < 3; ++round) {
    CHECK_OK(hipMallocAsync(&kept, sizeof(int), stream));
    CHECK_OK(hipMemsetAsync(kept, 0, sizeof(int), stream));
    append(kept, round + 1, stream);
    CHECK_OK(hipMemcpyAsync(results.get() + round, kept, sizeof(int), hipMemcpyDeviceToDevice, stream));
    if (round < 2) CHECK_OK(hipFreeAsync(kept, stream));
  }
  gate.open();
  CHECK_EQ(results.read(), Ints{1, 2, 3});
  CHECK_OK(hipFree(kept));
}

TEST(a_block_is_freed_on_a_stream_that_is_ordered_after_its_uses) {
  const Pool pool;
  const Buffer<int> result{1};
  const Stream first{hipStreamNonBlocking};
  const Stream second{hipStreamNonBlocking};
  const Event ready{hipEventDisableTiming};
  int* block = nullptr;
  CHECK_OK(hipDeviceSynchronize());
  CHECK_OK(hipMallocFromPoolAsync(&block, mebibyte, pool, first));
  CHECK_OK(hipMemsetAsync(block, 1, mebibyte, first));
  CHECK_OK(hipEventRecord(ready, first));
  CHECK_OK(hipStreamWaitEvent(second, ready, 0));
  CHECK_OK(hipMemcpyAsync(result.get(), block + 1000, sizeof(int), hipMemcpyDeviceToDevice, second));
  CHECK_OK(hipFreeAsync(block, second));
  CHECK_OK(hipStreamSynchronize(second));
  CHECK_EQ(result.read(), Ints{0x01010101});
  CHECK_EQ(pool.bytes(hipMemPoolAttrUsedMemCurrent), std::uint64_t{0});
}

TEST(a_pool_keeps_memory_up_to_its_threshold_until_it_is_trimmed) {
  const Pool pool;
  const Stream stream;
  const auto use_and_count = [&] {
    void* block = nullptr;
    CHECK_OK(hipMallocFromPoolAsync(&block, 4 * mebibyte, pool, stream));
    CHECK_EQ(pool.bytes(hipMemPoolAttrUsedMemCurrent), 4 * mebibyte);
    CHECK_OK(hipFreeAsync(block, stream));
    CHECK_OK(hipStreamSynchronize(stream));
    return pool.bytes(hipMemPoolAttrReservedMemCurrent);
  };
  CHECK_EQ(pool.bytes(hipMemPoolAttrReleaseThreshold), std::uint64_t{0});
  CHECK_EQ(use_and_count(), std::uint64_t{0});
  pool.set(hipMemPoolAttrReleaseThreshold, UINT64_MAX);
  CHECK(use_and_count() >= 4 * mebibyte);
  CHECK_OK(hipMemPoolTrimTo(pool, 0));
  CHECK_EQ(pool.bytes(hipMemPoolAttrReservedMemCurrent), std::uint64_t{0});

  CHECK_EQ(pool.bytes(hipMemPoolAttrUsedMemHigh), 4 * mebibyte);
  pool.set(hipMemPoolAttrUsedMemHigh, 0);
  CHECK_EQ(pool.bytes(hipMemPoolAttrUsedMemHigh), std::uint64_t{0});
  CHECK(pool.bytes(hipMemPoolAttrReservedMemHigh) >= 4 * mebibyte);
  pool.set(hipMemPoolAttrReservedMemHigh, 0);
  CHECK_EQ(pool.bytes(hipMemPoolAttrReservedMemHigh), std::uint64_t{0});
}

TEST(each_way_of_reuse_starts_on_and_can_be_turned_off) {
  const Pool pool;
  for (const hipMemPoolAttr attribute :
       {hipMemPoolReuseFollowEventDependencies, hipMemPoolReuseAllowOpportunistic,
        hipMemPoolReuseAllowInternalDependencies}) {
    int value = 0;
    CHECK_OK(hipMemPoolGetAttribute(pool, attribute, &value));
    CHECK_EQ(value, 1);
    value = 0;
    CHECK_OK(hipMemPoolSetAttribute(pool, attribute, &value));
    value = 1;
    CHECK_OK(hipMemPoolGetAttribute(pool, attribute, &value));
    CHECK_EQ(value, 0);
  }
}

TEST(a_chosen_pool_serves_until_it_is_destroyed_and_its_blocks_outlive_it) {
  hipMemPool_t fallback = nullptr;
  hipMemPool_t current = nullptr;
  int* block = nullptr;
  CHECK_OK(hipDeviceGetDefaultMemPool(&fallback, 0));
  CHECK_FAILS(hipMemPoolDestroy(fallback), hipErrorInvalidValue);
  {
    const Pool pool;
    CHECK_OK(hipDeviceSetMemPool(0, pool));
    CHECK_OK(hipMallocAsync(&block, mebibyte, nullptr));
    CHECK_EQ(pool.bytes(hipMemPoolAttrUsedMemCurrent), mebibyte);
  }
  CHECK_OK(hipDeviceGetMemPool(&current, 0));
  CHECK(current == fallback);
  int value = 4;
  CHECK_OK(hipMemcpy(block, &value, sizeof(int), hipMemcpyHostToDevice));
  append(block, 2);
  CHECK_OK(hipMemcpy(&value, block, sizeof(int), hipMemcpyDeviceToHost));
  CHECK_OK(hipFreeAsync(block, nullptr));
  CHECK_EQ(value, 42);
}

TEST(a_peer_reaches_a_pool_that_has_been_opened_to_it) {
  int can_access = 0;
  if (device_count() >= 2) CHECK_OK(hipDeviceCanAccessPeer(&can_access, 1, 0));
  if (can_access == 0) SKIP("it needs a peer with access");
  const Pool pool;
  hipMemAccessDesc access{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  hipMemAccessFlags flags = hipMemAccessFlagsProtRead;
  CHECK_OK(hipMemPoolGetAccess(&flags, pool, &access.location));
  CHECK_EQ(flags, hipMemAccessFlagsProtNone);
  CHECK_OK(hipMemPoolSetAccess(pool, &access, 1));
  CHECK_OK(hipMemPoolGetAccess(&flags, pool, &access.location));
  CHECK_EQ(flags, hipMemAccessFlagsProtReadWrite);
  const OnDevice other{1};
  int* block = nullptr;
  int value = 0;
  CHECK_OK(hipMallocFromPoolAsync(&block, sizeof(int), pool, nullptr));
  CHECK_OK(hipMemsetAsync(block, 0, sizeof(int)));
  append(block, 6);
  CHECK_OK(hipMemcpy(&value, block, sizeof(int), hipMemcpyDeviceToHost));
  CHECK_OK(hipFreeAsync(block, nullptr));
  CHECK_EQ(value, 6);
}

}  // namespace runtime
