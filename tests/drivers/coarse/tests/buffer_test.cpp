#include "drivers/coarse/tests/fixture.hpp"

namespace capstan::sim::test {
namespace {

using Triple = std::array<std::size_t, 3>;

TEST_F(Coarse, ABufferOverSvmCopiesRectanglesOfIt) {
  constexpr std::size_t pitch = 3 * sizeof(int);
  int* data = allocate(6);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 2 * pitch, data, nullptr);
  const Triple column{sizeof(int), 2, 1};
  const Triple first{};
  const Triple last{2 * sizeof(int), 0, 0};
  const auto copy_first_to = [&](const Triple& to) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, first.data(), to.data(), column.data(), pitch, 0,
                                   pitch, 0, 0, nullptr, nullptr);
  };
  const std::array written{7, 8};
  EXPECT_CL(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, first.data(), first.data(), column.data(),
                                     pitch, 0, 0, 0, written.data(), 0, nullptr, nullptr));
  EXPECT_CL(copy_first_to(last));
  std::array<int, 6> all{};
  EXPECT_CL(copy(all.data(), data, sizeof all));
  EXPECT_EQ(all, (std::array{7, 0, 7, 8, 0, 8}));
  std::array<int, 2> found{};
  EXPECT_CL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, last.data(), first.data(), column.data(), pitch,
                                    0, 0, 0, found.data(), 0, nullptr, nullptr));
  EXPECT_EQ(found, written);

  EXPECT_EQ(copy_first_to({1, 0, 0}), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy_first_to({0, 1, 0}), CL_INVALID_VALUE);
  expect_violation("a rectangle ends at byte 28");
  EXPECT_CL(clReleaseMemObject(buffer));
}

TEST_F(Coarse, ASubBufferIsAnAlignedPartOfItsParent) {
  int* data = allocate(64);
  cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, data, nullptr);
  cl_int status = 0;
  const auto part_of = [&](cl_mem parent, cl_buffer_region region) {
    return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  };
  EXPECT_EQ(part_of(whole, {4, 4}), nullptr);
  EXPECT_EQ(status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(part_of(whole, {128, 129}), nullptr);
  EXPECT_EQ(status, CL_INVALID_VALUE);
  cl_mem part = part_of(whole, {128, 8});
  EXPECT_EQ(part_of(part, {0, 4}), nullptr);
  EXPECT_EQ(status, CL_INVALID_MEM_OBJECT);
  EXPECT_CL(clReleaseMemObject(whole));

  const int value = 42;
  EXPECT_CL(clEnqueueWriteBuffer(queue, part, CL_TRUE, 4, sizeof value, &value, 0, nullptr, nullptr));
  EXPECT_EQ(read(data + 33), 42);
  EXPECT_CL(clReleaseMemObject(part));
}

TEST_F(Coarse, ABufferStartsWhereItsAllocationDoesAndIsReleasedFirst) {
  auto* data = static_cast<char*>(clSVMAlloc(context, 0, 8, 0));
  EXPECT_EQ(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, data + 4, nullptr), nullptr);
  expect_violation("not the start");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, data, nullptr);
  clSVMFree(context, data);
  expect_violation("a buffer lies over");
  EXPECT_CL(clReleaseMemObject(buffer));
}

TEST_F(Coarse, AMappedHostBufferIsHostMemoryToACopy) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, sizeof(int), nullptr, nullptr);
  auto* pinned = static_cast<int*>(
      clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int), 0, nullptr, nullptr, nullptr));
  ASSERT_NE(pinned, nullptr);
  *pinned = 42;
  int* data = allocate();
  EXPECT_CL(copy(data, pinned));
  EXPECT_EQ(read(data), 42);
  for (int i = 0; i < 2; ++i) EXPECT_CL(clEnqueueUnmapMemObject(queue, buffer, pinned, 0, nullptr, nullptr));
  EXPECT_CL(clFinish(queue));
  expect_violation("is not mapped");
  EXPECT_CL(clReleaseMemObject(buffer));
}

TEST_F(Coarse, OtherBuffersAreRefused) {
  cl_int status = 0;
  EXPECT_EQ(clCreateBuffer(context, CL_MEM_READ_WRITE, 4, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace capstan::sim::test
