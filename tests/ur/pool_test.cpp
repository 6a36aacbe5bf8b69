#include "support/contract.hpp"

namespace capstan::ur_test {
namespace {

class Pools : public Contract {
 protected:
  Pool make_pool(ur_usm_pool_flags_t flags = 0) const {
    ur_usm_pool_desc_t descriptor{UR_STRUCTURE_TYPE_USM_POOL_DESC, nullptr, flags};
    Pool made;
    ok(urUSMPoolCreate(context, &descriptor, made.out()));
    return made;
  }

  static size_t figure(ur_usm_pool_handle_t pool, ur_usm_pool_info_t name) {
    size_t value = 0;
    size_t bytes = 0;
    ok(urUSMPoolGetInfoExp(pool, name, nullptr, &bytes));
    EXPECT_EQ(bytes, sizeof value);
    ok(urUSMPoolGetInfoExp(pool, name, &value, nullptr));
    return value;
  }
};

/// A pool of one device, as SYCL's `memory_pool` makes it.
class DevicePools : public Pools {
 protected:
  static constexpr size_t limit = size_t{16} << 20;

  DevicePools() {
    const ur_usm_pool_limits_desc_t limits{UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC, nullptr, limit, 0};
    ur_usm_pool_desc_t descriptor{UR_STRUCTURE_TYPE_USM_POOL_DESC, &limits,
                                  UR_USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP};
    ok(urUSMPoolCreateExp(context, device, &descriptor, &pool));
    Session::excuse(pool);
  }
  ~DevicePools() override { EXPECT_EQ(urUSMPoolDestroyExp(context, device, pool), UR_RESULT_SUCCESS); }

  void* take(ur_usm_pool_handle_t from, size_t bytes = size) const {
    void* pointer = nullptr;
    ok(urEnqueueUSMDeviceAllocExp(queue, from, bytes, nullptr, 0, nullptr, &pointer, nullptr));
    return pointer;
  }
  void give(void* pointer) const { ok(urEnqueueUSMFreeExp(queue, nullptr, pointer, 0, nullptr, nullptr)); }

  ur_usm_pool_handle_t pool = nullptr;
};

TEST_F(Pools, DescribeThemselves) {
  const Pool pool = make_pool();
  EXPECT_EQ(info<ur_context_handle_t>(urUSMPoolGetInfo, pool, UR_USM_POOL_INFO_CONTEXT), context.get());
  expect_counted(pool.get(), urUSMPoolRetain, urUSMPoolRelease, urUSMPoolGetInfo,
                 UR_USM_POOL_INFO_REFERENCE_COUNT);
}

TEST_F(Pools, ServeEveryTypeFromPagesOfTheirOwn) {
  const Pool first = make_pool();
  const Pool second = make_pool();
  const auto page = [](const Usm& memory) { return reinterpret_cast<uintptr_t>(memory.get()) / 4096; };
  for (const auto type : usm_types) {
    const Usm a = allocate(type, 4, first);
    const Usm b = allocate(type, 4, second);
    EXPECT_EQ(info<ur_usm_type_t>(urUSMGetMemAllocInfo, context, a.get(), UR_USM_ALLOC_INFO_TYPE), type);
    EXPECT_EQ(info<ur_usm_pool_handle_t>(urUSMGetMemAllocInfo, context, a.get(), UR_USM_ALLOC_INFO_POOL),
              first.get());
    EXPECT_EQ(info<ur_usm_pool_handle_t>(urUSMGetMemAllocInfo, context, b.get(), UR_USM_ALLOC_INFO_POOL),
              second.get());
    EXPECT_NE(page(a), page(b));
  }
}

TEST_F(Pools, HandOutZerosIfAsked) {
  const Pool pool = make_pool(UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK);
  for (const auto type : usm_types) {
    for (int round = 0; round < 2; ++round) {
      const Usm memory = allocate(type, size, pool);
      EXPECT_EQ(read(memory.get()), Words(count, 0)) << type;
      ok(urEnqueueUSMMemcpy(queue, true, memory.get(), counting(count).data(), size, 0, nullptr, nullptr));
    }
  }
}

TEST_F(Pools, LeaveTheirMemoryUsableWhenReleased) {
  const Usm memory = allocate(UR_USM_TYPE_SHARED, size, make_pool());
  memory[0] = 42;
  EXPECT_EQ(read(memory.get(), 1), Words{42});
}

TEST_F(Pools, AllocateAndFreeEveryTypeInQueueOrder) {
  const std::array allocators{urEnqueueUSMHostAllocExp, urEnqueueUSMDeviceAllocExp,
                              urEnqueueUSMSharedAllocExp};
  const Pool pool = make_pool();
  const Queue loose = make_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (ur_usm_pool_handle_t from : {ur_usm_pool_handle_t{}, pool.get()}) {
    for (size_t i = 0; i < allocators.size(); ++i) {
      void* pointer = nullptr;
      const uint32_t pattern = 42;
      Words result(count);
      Event allocated;
      Event filled;
      Event copied;
      Event freed;
      ok(allocators[i](loose, from, size, nullptr, 0, nullptr, &pointer, allocated.out()));
      EXPECT_EQ(info<ur_usm_type_t>(urUSMGetMemAllocInfo, context, pointer, UR_USM_ALLOC_INFO_TYPE),
                usm_types[i]);
      ok(urEnqueueUSMFill(loose, pointer, sizeof pattern, &pattern, size, 1, allocated.list(), filled.out()));
      ok(urEnqueueUSMMemcpy(loose, false, result.data(), pointer, size, 1, filled.list(), copied.out()));
      ok(urEnqueueUSMFreeExp(loose, from, pointer, 1, copied.list(), freed.out()));
      ok(urEventWait(1, freed.list()));
      EXPECT_EQ(result, Words(count, pattern));
    }
  }
}

TEST_F(DevicePools, ReuseABlockThatTheSameQueueFreed) {
  void* first = take(pool);
  give(first);
  void* second = take(pool);
  EXPECT_EQ(second, first);
  give(second);
}

TEST_F(DevicePools, TellTheirUseAndGiveMemoryBackWhenTrimmed) {
  size_t keep_all = SIZE_MAX;
  ok(urUSMPoolSetInfoExp(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP, &keep_all, sizeof keep_all));
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP), keep_all);
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_USED_CURRENT_EXP), 0U);

  void* block = take(pool, 4096);
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_USED_CURRENT_EXP), 4096U);
  const size_t reserved = figure(pool, UR_USM_POOL_INFO_RESERVED_CURRENT_EXP);
  EXPECT_GE(reserved, 4096U);
  give(block);
  ok(urQueueFinish(queue));
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_USED_CURRENT_EXP), 0U);
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_USED_HIGH_EXP), 4096U);
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_RESERVED_CURRENT_EXP), reserved);

  ok(urUSMPoolTrimToExp(context, device, pool, 0));
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_RESERVED_CURRENT_EXP), 0U);
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_RESERVED_HIGH_EXP), reserved);
}

TEST_F(DevicePools, StayWithinTheirMaximumSize) {
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP), limit);
  void* pointer = nullptr;
  EXPECT_NE(urEnqueueUSMDeviceAllocExp(queue, pool, 2 * limit, nullptr, 0, nullptr, &pointer, nullptr),
            UR_RESULT_SUCCESS);
  give(take(pool));
}

TEST_F(DevicePools, CanStandInForTheDefaultPool) {
  ur_usm_pool_handle_t default_pool = nullptr;
  ur_usm_pool_handle_t current = nullptr;
  ok(urUSMPoolGetDefaultDevicePoolExp(context, device, &default_pool));
  ok(urUSMPoolGetDevicePoolExp(context, device, &current));
  EXPECT_EQ(current, default_pool);

  ok(urUSMPoolSetDevicePoolExp(context, device, pool));
  ok(urUSMPoolGetDevicePoolExp(context, device, &current));
  EXPECT_EQ(current, pool);
  void* block = take(nullptr);
  EXPECT_EQ(figure(pool, UR_USM_POOL_INFO_USED_CURRENT_EXP), size);
  give(block);
}

}  // namespace
}  // namespace capstan::ur_test
