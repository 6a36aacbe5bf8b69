#include "support/contract.hpp"

#include <algorithm>

namespace capstan::ur_test {
namespace {

class Buffers : public Contract {
 protected:
  Buffer wrap(Words& host, ur_mem_flags_t flags) const {
    const ur_buffer_properties_t properties{UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, nullptr, host.data()};
    Buffer made;
    ok(urMemBufferCreate(context, flags, std::span{host}.size_bytes(), &properties, made.out()));
    return made;
  }

  static ur_result_t partition(const Buffer& whole, ur_mem_flags_t flags, size_t origin, size_t bytes,
                               Buffer& part) {
    const ur_buffer_region_t region{UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, origin, bytes};
    const ur_result_t result =
        urMemBufferPartition(whole, flags, UR_BUFFER_CREATE_TYPE_REGION, &region, part.out());
    Session::excuse(part);
    return result;
  }

  uint32_t* map(const Buffer& buffer, ur_map_flags_t flags, size_t offset, size_t bytes) const {
    void* mapped = nullptr;
    ok(urEnqueueMemBufferMap(queue, buffer, true, flags, offset, bytes, 0, nullptr, nullptr, &mapped));
    return static_cast<uint32_t*>(mapped);
  }
  void unmap(const Buffer& buffer, void* mapped) const {
    ok(urEnqueueMemUnmap(queue, buffer, mapped, 0, nullptr, nullptr));
  }
};

TEST_F(Buffers, DescribeThemselves) {
  Buffer buffer;
  ok(urMemBufferCreate(context, 0, 13, nullptr, buffer.out()));
  EXPECT_EQ(info<size_t>(urMemGetInfo, buffer, UR_MEM_INFO_SIZE), 13U);
  EXPECT_EQ(info<ur_context_handle_t>(urMemGetInfo, buffer, UR_MEM_INFO_CONTEXT), context.get());
  expect_counted(buffer.get(), urMemRetain, urMemRelease, urMemGetInfo, UR_MEM_INFO_REFERENCE_COUNT);
}

TEST_F(Buffers, OfNoBytesOrTooManyAreAnInvalidSize) {
  Buffer buffer;
  for (const size_t bytes : {size_t{0}, SIZE_MAX}) {
    EXPECT_EQ(urMemBufferCreate(context, 0, bytes, nullptr, buffer.out()),
              UR_RESULT_ERROR_INVALID_BUFFER_SIZE);
  }
}

TEST_F(Buffers, LetTheHostDoAnythingWhateverKernelsMayDo) {
  for (const ur_mem_flags_t flags :
       {UR_MEM_FLAG_READ_ONLY, UR_MEM_FLAG_WRITE_ONLY, UR_MEM_FLAG_ALLOC_HOST_POINTER}) {
    const Buffer source = make_buffer(counting(6), flags);
    const Buffer target = make_buffer(Words(6, 0), flags);
    const uint32_t pattern = 9;
    ok(urEnqueueMemBufferCopy(queue, source, target, 12, 4, 8, 0, nullptr, nullptr));
    ok(urEnqueueMemBufferFill(queue, target, &pattern, 4, 16, 4, 0, nullptr, nullptr));
    uint32_t* last = map(target, UR_MAP_FLAG_WRITE, 20, 4);
    *last = 7;
    unmap(target, last);
    EXPECT_EQ(read(target, 6), (Words{0, 3, 4, 0, 9, 7})) << flags;
  }
}

TEST_F(Buffers, CopyHostMemoryBeforeCreationReturns) {
  Words host = counting(count);
  const Buffer buffer = wrap(host, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER);
  std::ranges::fill(host, 0);
  EXPECT_EQ(read(buffer), counting(count));
}

TEST_F(Buffers, OverHostMemoryStartWithItsLatestContentsAndMapInPlace) {
  Words host(count, 0);
  const Buffer buffer = wrap(host, UR_MEM_FLAG_USE_HOST_POINTER);
  std::ranges::fill(host, 1);
  launch(queue, make_step(buffer, 1));
  uint32_t* mapped = map(buffer, UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 8, 8);
  EXPECT_EQ(mapped, &host[2]);
  EXPECT_EQ(host[2], 4U);
  host[3] = 5;
  unmap(buffer, mapped);
  EXPECT_EQ(read(buffer, 5), (Words{4, 4, 4, 5, 4}));
}

TEST_F(Buffers, AreFilledWithPatternsOfEachPowerOfTwo) {
  for (size_t words = 1; words <= 128; words *= 2) {
    const Words pattern = counting(words, 1);
    const Buffer buffer = make_buffer(Words(4 * words, 0));
    ok(urEnqueueMemBufferFill(queue, buffer, pattern.data(), 4 * words, 4 * words, 8 * words, 0, nullptr,
                              nullptr));
    Words expected(4 * words, 0);
    for (size_t i = words; i < 3 * words; ++i) expected[i] = pattern[i % words];
    EXPECT_EQ(read(buffer, 4 * words), expected);
  }
}

TEST_F(Buffers, MoveBoxesWithAnOriginAndPitchesForEachSide) {
  // Two words by two rows by two slices, from a cube of four each way.
  const ur_rect_region_t box{8, 2, 2};
  const ur_rect_offset_t inner{4, 2, 1};
  const Words content{25, 26, 29, 30, 41, 42, 45, 46};
  const Buffer cube = make_buffer(counting(count));

  Words packed(8);
  ok(urEnqueueMemBufferReadRect(queue, cube, true, inner, {}, box, 16, 64, 0, 0, packed.data(), 0, nullptr,
                                nullptr));
  EXPECT_EQ(packed, content);

  const Buffer copy = make_buffer(Words(12, 0));
  ok(urEnqueueMemBufferCopyRect(queue, cube, copy, inner, {4, 0, 0}, box, 16, 64, 12, 0, 0, nullptr,
                                nullptr));
  EXPECT_EQ(read(copy, 12), (Words{0, 25, 26, 0, 29, 30, 0, 41, 42, 0, 45, 46}));

  const Buffer written = make_buffer(Words(count, 0));
  Words host = counting(count);
  ok(urEnqueueMemBufferWriteRect(queue, written, true, inner, inner, box, 16, 64, 16, 64, host.data(), 0,
                                 nullptr, nullptr));
  Words expected(count, 0);
  for (const uint32_t i : content) expected[i] = i;
  EXPECT_EQ(read(written), expected);
}

// The validation layer leaves the pitches out of its bounds.
TEST_F(Buffers, RefuseABoxThatItsPitchesTakePastTheEnd) {
  const Buffer buffer = make_buffer(counting(count));
  Words host(count);
  for (const size_t pitch : {size, size_t{1} << 63}) {
    EXPECT_EQ(urEnqueueMemBufferReadRect(queue, buffer, true, {}, {}, {4, 3, 1}, pitch, 0, 0, 0, host.data(),
                                         0, nullptr, nullptr),
              UR_RESULT_ERROR_INVALID_SIZE);
    EXPECT_EQ(urEnqueueMemBufferWriteRect(queue, buffer, true, {0, 2, 0}, {}, {4, 1, 1}, pitch, 0, 0, 0,
                                          host.data(), 0, nullptr, nullptr),
              UR_RESULT_ERROR_INVALID_SIZE);
  }
  EXPECT_EQ(read(buffer), counting(count));
}

TEST_F(Buffers, HaveSeveralMapsOpenAtOnce) {
  const Buffer buffer = make_buffer(counting(6));
  uint32_t* kept = map(buffer, UR_MAP_FLAG_WRITE, 0, 8);
  uint32_t* replaced = map(buffer, UR_MAP_FLAG_WRITE_INVALIDATE_REGION, 8, 8);
  uint32_t* viewed = map(buffer, UR_MAP_FLAG_READ, 16, 8);
  uint32_t* viewed_again = map(buffer, UR_MAP_FLAG_READ, 16, 8);
  kept[0] = viewed[1] + viewed_again[0];
  replaced[0] = replaced[1] = 7;
  for (uint32_t* mapped : {kept, viewed, replaced, viewed_again}) unmap(buffer, mapped);
  EXPECT_EQ(read(buffer, 6), (Words{9, 1, 7, 7, 4, 5}));
}

TEST_F(Buffers, RefuseToUnmapWhatIsNotMapped) {
  const Buffer buffer = make_buffer(counting(count));
  uint32_t* mapped = map(buffer, UR_MAP_FLAG_READ, 0, size);
  unmap(buffer, mapped);
  EXPECT_NE(urEnqueueMemUnmap(queue, buffer, mapped, 0, nullptr, nullptr), UR_RESULT_SUCCESS);
}

TEST_F(Buffers, MayBeReleasedWhileMappedOrInUse) {
  Words result(count);
  {
    const Buffer buffer = make_buffer(Words(count, 1));
    launch(queue, make_step(buffer, 1));
    ok(urEnqueueMemBufferRead(queue, buffer, false, 0, size, result.data(), 0, nullptr, nullptr));
    void* mapped = nullptr;
    ok(urEnqueueMemBufferMap(queue, buffer, false, UR_MAP_FLAG_READ, 0, size, 0, nullptr, nullptr, &mapped));
  }
  ok(urQueueFinish(queue));
  EXPECT_EQ(result, Words(count, 4));
}

TEST_F(Buffers, ShareTheirMemoryWithPartsThatMayOutliveThem) {
  Buffer whole = make_buffer(Words(3 * count, 1));
  Buffer part;
  ok(partition(whole, UR_MEM_FLAG_READ_WRITE, size, size, part));
  EXPECT_EQ(info<size_t>(urMemGetInfo, part, UR_MEM_INFO_SIZE), size);
  launch(queue, make_step(part, 1));

  Words expected(3 * count, 1);
  std::fill_n(&expected[count], count, 4);
  EXPECT_EQ(read(whole, 3 * count), expected);
  whole.reset();
  EXPECT_EQ(read(part), Words(count, 4));
}

TEST_F(Buffers, RefuseAPartThatTheyCannotHoldOrThatMayDoMore) {
  const Buffer whole = make_buffer(counting(count), UR_MEM_FLAG_READ_ONLY);
  Buffer part;
  EXPECT_EQ(partition(whole, UR_MEM_FLAG_READ_WRITE, 0, 4, part), UR_RESULT_ERROR_INVALID_VALUE);
  EXPECT_EQ(partition(whole, UR_MEM_FLAG_WRITE_ONLY, 0, 4, part), UR_RESULT_ERROR_INVALID_VALUE);
  EXPECT_EQ(partition(whole, UR_MEM_FLAG_READ_ONLY, 0, size + 1, part), UR_RESULT_ERROR_INVALID_BUFFER_SIZE);
  EXPECT_EQ(partition(whole, UR_MEM_FLAG_READ_ONLY, SIZE_MAX, 2, part), UR_RESULT_ERROR_INVALID_BUFFER_SIZE);
  EXPECT_EQ(partition(whole, UR_MEM_FLAG_READ_ONLY, 0, size, part), UR_RESULT_SUCCESS);
}

}  // namespace
}  // namespace capstan::ur_test
