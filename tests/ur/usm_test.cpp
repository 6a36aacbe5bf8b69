#include "support/contract.hpp"

#include <algorithm>

namespace capstan::ur_test {
namespace {

class Memory : public Contract {
 protected:
  template <class T>
  T about(const void* pointer, ur_usm_alloc_info_t name) const {
    return info<T>(urUSMGetMemAllocInfo, context, pointer, name);
  }

  Bytes read_bytes(const void* pointer, size_t bytes) const {
    Bytes content(bytes);
    ok(urEnqueueUSMMemcpy(queue, true, content.data(), pointer, bytes, 0, nullptr, nullptr));
    return content;
  }
};

TEST_F(Memory, IsDescribedFromAnyPointerIntoIt) {
  for (const auto type : usm_types) {
    const Usm memory = allocate(type, 20);
    for (const uint32_t* pointer : {memory.get(), memory.get() + 4}) {
      EXPECT_EQ(about<ur_usm_type_t>(pointer, UR_USM_ALLOC_INFO_TYPE), type);
      EXPECT_EQ(about<void*>(pointer, UR_USM_ALLOC_INFO_BASE_PTR), memory.get());
      EXPECT_EQ(about<size_t>(pointer, UR_USM_ALLOC_INFO_SIZE), 20U);
      EXPECT_EQ(about<ur_device_handle_t>(pointer, UR_USM_ALLOC_INFO_DEVICE),
                type == UR_USM_TYPE_HOST ? nullptr : device);
    }
  }
}

TEST_F(Memory, ThatIsNotUsmHasAnUnknownTypeAndCannotBeFreed) {
  int local = 0;
  EXPECT_EQ(about<ur_usm_type_t>(&local, UR_USM_ALLOC_INFO_TYPE), UR_USM_TYPE_UNKNOWN);
  EXPECT_EQ(urUSMFree(context, &local), UR_RESULT_ERROR_INVALID_MEM_OBJECT);

  void* freed = nullptr;
  ok(urUSMDeviceAlloc(context, device, nullptr, nullptr, 64, &freed));
  ok(urUSMFree(context, freed));
  EXPECT_EQ(about<ur_usm_type_t>(freed, UR_USM_ALLOC_INFO_TYPE), UR_USM_TYPE_UNKNOWN);
  EXPECT_EQ(urUSMFree(context, freed), UR_RESULT_ERROR_INVALID_MEM_OBJECT);
}

TEST_F(Memory, OfNoBytesOrTooManyIsAnInvalidSize) {
  const auto most = info<uint64_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
  void* pointer = nullptr;
  for (const size_t bytes : {size_t{0}, size_t{most + 1}, SIZE_MAX}) {
    EXPECT_EQ(urUSMHostAlloc(context, nullptr, nullptr, bytes, &pointer), UR_RESULT_ERROR_INVALID_USM_SIZE);
    EXPECT_EQ(urUSMDeviceAlloc(context, device, nullptr, nullptr, bytes, &pointer),
              UR_RESULT_ERROR_INVALID_USM_SIZE);
    EXPECT_EQ(urUSMSharedAlloc(context, device, nullptr, nullptr, bytes, &pointer),
              UR_RESULT_ERROR_INVALID_USM_SIZE);
  }
}

TEST_F(Memory, IsAlignedAsAskedWhateverElseTheDescriptorHolds) {
  const ur_usm_device_desc_t on_device{UR_STRUCTURE_TYPE_USM_DEVICE_DESC, nullptr, 0};
  const ur_usm_host_desc_t on_host{UR_STRUCTURE_TYPE_USM_HOST_DESC, &on_device, 0};
  std::vector<Usm> kept;
  for (const uint32_t alignment : {4U, 64U, 4096U, 4096U}) {
    const ur_usm_desc_t descriptor{UR_STRUCTURE_TYPE_USM_DESC, &on_host, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY,
                                   alignment};
    void* pointer = nullptr;
    ok(urUSMSharedAlloc(context, device, &descriptor, nullptr, 12, &pointer));
    kept.emplace_back(static_cast<uint32_t*>(pointer), UsmFree{context});
    EXPECT_EQ(reinterpret_cast<uintptr_t>(pointer) % alignment, 0U);
  }
}

TEST_F(Memory, ThatTheHostReachesNeedsNoMap) {
  for (const auto type : {UR_USM_TYPE_HOST, UR_USM_TYPE_SHARED}) {
    const Usm values = allocate(type);
    const Kernel step = make_step(values.get(), 1);
    std::fill_n(values.get(), count, 2);
    launch(queue, step);
    ok(urQueueFinish(queue));
    EXPECT_EQ(values[count - 1], 7U);
    values[0] = 10;
    ok(urEventWait(1, launch(queue, step).list()));
    EXPECT_EQ(values[0], 31U);
  }
}

TEST_F(Memory, FreedWhileInUseIsNotHandedOutUntilThatUseIsOver) {
  for (const auto type : usm_types) {
    const Usm result = allocate(UR_USM_TYPE_DEVICE);
    Usm source = upload(counting(count), type);
    const Kernel copy = make_kernel("copy");
    ok(urKernelSetArgPointer(copy, 0, nullptr, result.get()));
    ok(urKernelSetArgPointer(copy, 1, nullptr, source.get()));
    const Queue other = make_queue();
    launch(other, copy);
    source.reset();
    upload(Words(count, 0), type);
    ok(urQueueFinish(other));
    EXPECT_EQ(read(result.get()), counting(count)) << type;
  }
}

TEST_F(Memory, IsCopiedBetweenAnyTwoTypes) {
  for (const auto from : usm_types) {
    for (const auto to : usm_types) {
      const Usm source = upload(counting(count), from);
      const Usm target = upload(Words(count, 0), to);
      Event done;
      ok(urEnqueueUSMMemcpy(queue, true, target.get() + 1, source.get() + 5, 8, 0, nullptr, done.out()));
      EXPECT_EQ(status(done), UR_EVENT_STATUS_COMPLETE);
      EXPECT_EQ(read(target.get(), 4), (Words{0, 5, 6, 0})) << from << " to " << to;
    }
  }
}

// SYCL's memcpy takes any two pointers.
TEST_F(Memory, IsCopiedBetweenTwoOrdinaryPointers) {
  const Words source = counting(count);
  EXPECT_EQ(read(source.data()), source);
}

TEST_F(Memory, IsFilledWithAPatternOfAnySizeAtAnyAddress) {
  for (const size_t pattern_size : {1U, 3U, 4U, 10U, 32U, 256U, 1000U}) {
    for (const size_t offset : {0U, 1U}) {
      SCOPED_TRACE(testing::Message{} << pattern_size << " bytes at " << offset);
      const size_t filled = 5 * pattern_size;
      const Usm memory = upload(Words(filled / 4 + 2, 0));
      Bytes pattern = varied(pattern_size);
      Bytes expected(filled + 2);
      for (size_t i = 0; i < filled; ++i) expected[offset + i] = pattern[i % pattern_size];

      ok(urEnqueueUSMFill(queue, reinterpret_cast<char*>(memory.get()) + offset, pattern_size, pattern.data(),
                          filled, 0, nullptr, nullptr));
      std::ranges::fill(pattern, 0);
      EXPECT_EQ(read_bytes(memory.get(), expected.size()), expected);
    }
  }
}

TEST_F(Memory, IsFilledInTwoDimensionsByAPatternThatRunsOnAcrossRows) {
  struct Shape {
    size_t pitch, width, height, pattern_size;
  };
  for (const auto [pitch, width, height, pattern_size] : std::initializer_list<Shape>{{1, 1, 1, 1},
                                                                                      {14, 13, 5, 1},
                                                                                      {32, 16, 3, 4},
                                                                                      {18, 16, 3, 8},
                                                                                      {8, 6, 4, 4},
                                                                                      {32, 16, 4, 64},
                                                                                      {512, 256, 2, 256}}) {
    SCOPED_TRACE(testing::Message{} << width << " x " << height << " by " << pattern_size);
    const Usm memory = upload(Words(pitch * height / 4 + 1, 0));
    const Bytes pattern = varied(pattern_size);
    Bytes expected(pitch * height);
    for (size_t i = 0; i < width * height; ++i)
      expected[i / width * pitch + i % width] = pattern[i % pattern_size];

    ok(urEnqueueUSMFill2D(queue, memory.get(), pitch, pattern_size, pattern.data(), width, height, 0, nullptr,
                          nullptr));
    EXPECT_EQ(read_bytes(memory.get(), expected.size()), expected);
  }
}

TEST_F(Memory, IsCopiedInTwoDimensionsWithAPitchForEachSide) {
  for (const auto type : usm_types) {
    const Usm source = upload(counting(count), type);
    const Usm middle = upload(Words(count, 0));
    Words result(9, 99);
    ok(urEnqueueUSMMemcpy2D(queue, false, middle.get(), 20, source.get(), 40, 8, 3, 0, nullptr, nullptr));
    ok(urEnqueueUSMMemcpy2D(queue, true, result.data(), 12, middle.get(), 20, 8, 3, 0, nullptr, nullptr));
    EXPECT_EQ(result, (Words{0, 1, 99, 10, 11, 99, 20, 21, 99}));
  }
}

TEST_F(Memory, IsNeverTouchedPastItsEnd) {
  const Usm memory = upload(Words(4, 0));
  const Words more(8, 1);
  // The validation layer misses those that start inside.
  for (uint32_t* start : {memory.get(), memory.get() + 2}) {
    const size_t bytes = start == memory.get() ? 20 : 12;
    EXPECT_EQ(urEnqueueUSMMemcpy(queue, true, start, more.data(), bytes, 0, nullptr, nullptr),
              UR_RESULT_ERROR_INVALID_SIZE);
    EXPECT_EQ(urEnqueueUSMFill(queue, start, 4, more.data(), bytes, 0, nullptr, nullptr),
              UR_RESULT_ERROR_INVALID_SIZE);
  }
  EXPECT_EQ(read(memory.get(), 4), Words(4, 0));
}

TEST_F(Memory, HintsKeepTheContentsAndFollowTheirWaitList) {
  for (const auto type : usm_types) {
    const Usm values = upload(Words(count, 1), type);
    const Event first = launch(make_queue(), make_step(values.get(), 1));
    Event prefetched;
    ok(urEnqueueUSMPrefetch(queue, values.get(), size, UR_USM_MIGRATION_FLAG_DEFAULT, 1, first.list(),
                            prefetched.out()));
    ok(urEventWait(1, prefetched.list()));
    EXPECT_EQ(status(first), UR_EVENT_STATUS_COMPLETE);
    for (ur_usm_advice_flags_t advice = 1; (advice & UR_USM_ADVICE_FLAGS_MASK) == 0; advice <<= 1) {
      ok(urEnqueueUSMAdvise(queue, values.get(), size, advice, nullptr));
    }
    EXPECT_EQ(read(values.get()), Words(count, 4));
  }
}

TEST_F(Memory, IsCopiedByItsContextWithNoQueue) {
  ASSERT_TRUE(has(UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP));
  for (const auto type : usm_types) {
    const Usm source = upload(counting(count), type);
    const Usm target = allocate(UR_USM_TYPE_SHARED);
    ok(urUSMContextMemcpyExp(context, target.get(), source.get(), size));
    EXPECT_EQ(target[count - 1], count - 1) << type;
  }
}

}  // namespace
}  // namespace capstan::ur_test
