#include "support.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

namespace capstan::sycl_test {
namespace {

class MemoryPools : public Case {
 protected:
  void SetUp() override {
    SKIP_ON_STOCK("has no asynchronous allocation");
    ASSERT_TRUE(device.has(sycl::aspect::ext_oneapi_async_memory_alloc));
  }

  int* take(const experimental::memory_pool& pool, std::size_t size = bytes) {
    return static_cast<int*>(experimental::async_malloc_from_pool(queue, size, pool));
  }

  static constexpr std::size_t mebibyte = std::size_t{1} << 20;
};

TEST_F(MemoryPools, MemoryServesTheCommandsBetweenItsAllocationAndItsFree) {
  std::vector<Values> results(8, Values(count));
  int round = 0;
  for (Values& result : results) {
    auto* data = static_cast<int*>(experimental::async_malloc(queue, Kind::device, bytes));
    EXPECT_EQ(sycl::get_pointer_type(data, context), Kind::device);
    queue.fill(data, round++, count);
    step(queue, data, 2);
    queue.copy(data, result.data(), count);
    experimental::async_free(queue, data);
  }
  queue.wait();
  round = 0;
  for (const Values& result : results) EXPECT_EQ(result, ramp(2 * round++));
}

TEST_F(MemoryPools, EventsOrderThemOnAnOutOfOrderQueue) {
  sycl::queue unordered = make_queue(device);
  int* data = nullptr;
  Values result(count);
  const sycl::event allocated = unordered.submit([&](sycl::handler& handler) {
    data = static_cast<int*>(experimental::async_malloc(handler, Kind::device, bytes));
  });
  const sycl::event stepped = step(unordered, data, 2, {unordered.fill(data, 4, count, allocated)});
  const sycl::event copied = unordered.copy(data, result.data(), count, stepped);
  sycl::event freed = unordered.submit([&](sycl::handler& handler) {
    handler.depends_on(copied);
    experimental::async_free(handler, data);
  });
  freed.wait();
  EXPECT_EQ(result, ramp(8));
}

TEST_F(MemoryPools, APoolCountsWhatIsUsedAndKeepsUpToItsThreshold) {
  experimental::memory_pool pool{queue, Kind::device,
                                 experimental::properties{experimental::initial_threshold{64 * mebibyte}}};
  EXPECT_EQ(pool.get_threshold(), 64 * mebibyte);
  EXPECT_EQ(pool.get_used_size_current(), 0U);

  int* data = take(pool, mebibyte);
  queue.wait();
  const std::size_t reserved = pool.get_reserved_size_current();
  EXPECT_EQ(pool.get_used_size_current(), mebibyte);
  EXPECT_GE(reserved, mebibyte);

  experimental::async_free(queue, data);
  queue.wait();
  EXPECT_EQ(pool.get_used_size_current(), 0U);
  EXPECT_EQ(pool.get_reserved_size_current(), reserved);

  pool.increase_threshold_to(128 * mebibyte);
  EXPECT_EQ(pool.get_threshold(), 128 * mebibyte);
}

TEST_F(MemoryPools, AQueueReusesWhatItFreedWithoutAWait) {
  const experimental::memory_pool pool{queue, Kind::device};
  int* first = take(pool);
  queue.fill(first, 1, count);
  experimental::async_free(queue, first);
  int* second = take(pool);
  EXPECT_EQ(second, first);
  experimental::async_free(queue, second);
  queue.wait();
}

TEST_F(MemoryPools, APoolRefusesToPassItsMaximumAndGoesOn) {
  const experimental::memory_pool pool{queue, Kind::device,
                                       experimental::properties{experimental::maximum_size{4 * mebibyte}}};
  EXPECT_NE(error_of([&] { take(pool, 8 * mebibyte); }), sycl::errc::success);
  int* data = take(pool);
  queue.fill(data, 3, count);
  EXPECT_EQ(download(queue, data), all(3));
  experimental::async_free(queue, data);
  queue.wait();
}

TEST_F(MemoryPools, TheDefaultPoolIsTheOneThatAsyncMallocUses) {
  const experimental::memory_pool pool = context.ext_oneapi_get_default_memory_pool(device, Kind::device);
  const std::size_t before = pool.get_used_size_current();
  void* data = experimental::async_malloc(queue, Kind::device, mebibyte);
  queue.wait();
  EXPECT_EQ(pool.get_used_size_current(), before + mebibyte);
  experimental::async_free(queue, data);
  queue.wait();
  EXPECT_EQ(pool.get_used_size_current(), before);
}

}  // namespace
}  // namespace capstan::sycl_test
