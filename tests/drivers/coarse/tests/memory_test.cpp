#include "drivers/coarse/tests/fixture.hpp"

namespace capstan::sim::test {
namespace {

TEST_F(Coarse, AHostWriteWithNoMapReadsBackStale) {
  int* data = allocate();
  *data = 42;
  EXPECT_EQ(read(data), 0);
}

TEST_F(Coarse, AMapFetchesAndAnUnmapStoresAndThenPoisonsTheHostCopy) {
  int* data = allocate();
  write(data, 7);
  EXPECT_NE(*data, 7);
  EXPECT_CL(map(data, CL_MAP_WRITE));
  EXPECT_EQ(*data, 7);
  *data = 42;
  EXPECT_CL(unmap(data));
  EXPECT_NE(*data, 42);
  EXPECT_EQ(read(data), 42);
}

TEST_F(Coarse, AnInvalidatingMapFetchesNothing) {
  int* data = allocate();
  write(data, 7);
  EXPECT_CL(map(data, CL_MAP_WRITE_INVALIDATE_REGION));
  EXPECT_NE(*data, 7);
  *data = 8;
  EXPECT_CL(unmap(data));
  EXPECT_EQ(read(data), 8);
}

TEST_F(Coarse, AWriteToAReadMapIsLostAndReported) {
  int* data = allocate();
  EXPECT_CL(map(data, CL_MAP_READ));
  *data = 42;
  EXPECT_NE(unmap(data), CL_SUCCESS);
  expect_violation("mapped for reading");
  EXPECT_EQ(read(data), 0);
}

TEST_F(Coarse, ReadMapsMayOverlapButWriteMapsMayNot) {
  int* data = allocate(4);
  write(data + 1, 7);
  EXPECT_CL(map(data, CL_MAP_READ, 2));
  EXPECT_CL(map(data + 1, CL_MAP_READ, 2));
  EXPECT_CL(unmap(data));
  EXPECT_EQ(data[1], 7);
  EXPECT_NE(map(data + 2, CL_MAP_WRITE, 2), CL_SUCCESS);
  expect_violation("overlaps");
  EXPECT_CL(unmap(data + 1));
}

TEST_F(Coarse, ALaunchOnOnePartOfASlabLeavesAMappedPartAlone) {
  int* slab = allocate(2);
  EXPECT_CL(map(slab, CL_MAP_WRITE));
  slab[0] = 42;
  EXPECT_CL(wait(launch(make_kernel("increment", {slab + 1}))));
  EXPECT_EQ(read(slab + 1), 1);
  EXPECT_CL(unmap(slab));
  EXPECT_EQ(read(slab), 42);
}

TEST_F(Coarse, AKernelThatWritesToMappedMemoryIsReportedOnce) {
  int* data = allocate();
  EXPECT_CL(map(data, CL_MAP_WRITE));
  EXPECT_CL(wait(launch(make_kernel("increment", {data}))));
  expect_violation("a kernel wrote");
  EXPECT_CL(unmap(data));
}

TEST_F(Coarse, CopiesAndFillsMayNotTouchMappedMemory) {
  int* data = allocate(2);
  std::array<int, 2> host{};
  EXPECT_CL(map(data + 1, CL_MAP_WRITE));
  EXPECT_NE(copy(host.data(), data, sizeof host), CL_SUCCESS);
  expect_violation("a copy: it touches");
  EXPECT_CL(clEnqueueSVMMemFill(queue, data, host.data(), sizeof(int), sizeof host, 0, nullptr, nullptr));
  EXPECT_CL(unmap(data + 1));
  expect_violation("a fill: it touches");
}

TEST_F(Coarse, AnUnmapOfWhatIsNotMappedIsAViolation) {
  EXPECT_NE(unmap(allocate()), CL_SUCCESS);
  expect_violation("is not mapped");
}

TEST_F(Coarse, AFillCoversExactlyItsRange) {
  int* data = allocate(9);
  const int pattern = 5;
  EXPECT_CL(clEnqueueSVMMemFill(queue, data + 1, &pattern, 4, 28, 0, nullptr, nullptr));
  std::array<int, 9> host{};
  EXPECT_CL(copy(host.data(), data, sizeof host));
  EXPECT_EQ(host, (std::array{0, 5, 5, 5, 5, 5, 5, 5, 0}));
}

TEST_F(Coarse, BadFillsAndOverrunsAreViolations) {
  int* data = allocate(6);
  std::array<int, 7> host{};
  const auto fill = [&](void* pointer, std::size_t pattern_size, std::size_t size) {
    return clEnqueueSVMMemFill(queue, pointer, host.data(), pattern_size, size, 0, nullptr, nullptr);
  };
  EXPECT_EQ(fill(data, 3, 12), CL_INVALID_VALUE);
  expect_violation("power of two");
  EXPECT_EQ(fill(data + 1, 8, 8), CL_INVALID_VALUE);
  expect_violation("not aligned");
  EXPECT_EQ(fill(data, 4, 28), CL_INVALID_VALUE);
  expect_violation("past the end");
  EXPECT_EQ(copy(host.data(), data, sizeof host), CL_INVALID_VALUE);
  expect_violation("past the end");
  EXPECT_EQ(copy(data, data + 1, 8), CL_MEM_COPY_OVERLAP);
}

TEST_F(Coarse, FreeingMappedUsedOrFreedMemoryIsAViolation) {
  void* mapped = clSVMAlloc(context, 0, 4, 0);
  EXPECT_CL(map(mapped, CL_MAP_READ));
  clSVMFree(context, mapped);
  expect_violation("while mapped");
  clSVMFree(context, mapped);
  expect_violation("freed or foreign");

  void* declared = clSVMAlloc(context, 0, 4, 0);
  cl_kernel kernel = make_kernel("increment", {allocate()});
  EXPECT_CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof declared,
                                static_cast<void*>(&declared)));
  launch(kernel);
  clSVMFree(context, declared);
  expect_violation("unfinished command");
  EXPECT_EQ(try_launch(kernel), CL_INVALID_KERNEL_ARGS);
  expect_violation("declared pointer 0");
}

TEST_F(Coarse, AnEnqueuedFreeHappensInOrder) {
  void* pointer = clSVMAlloc(context, 0, 4, 0);
  EXPECT_CL(clEnqueueSVMFree(queue, 1, &pointer, nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_EQ(control->allocated_bytes(), 4U);
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(control->allocated_bytes(), 0U);
}

TEST_F(Coarse, AnUnknownPointerMayBePassedButNotUsed) {
  static const int host = 0;
  cl_program program =
      make_program("kernel void use(global int* pointer, global int* uses) { if (*uses) *pointer = 2; }");
  EXPECT_CL(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  cl_kernel kernel = kernel_of(program, "use");
  int* uses = allocate(32);
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 1, uses));
  for (const int* unknown : std::array<const int*, 2>{&host, uses + 32}) {
    EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, unknown));
    write(uses, 0);
    EXPECT_CL(wait(launch(kernel)));
    write(uses, 1);
    wait(launch(kernel));
    expect_violation("in no live allocation");
  }
}

TEST_F(Coarse, MemoryThatIsFreedOrOfAnotherContextIsNoKernelArgument) {
  void* freed = clSVMAlloc(context, 0, 4, 0);
  clSVMFree(context, freed);
  EXPECT_EQ(try_launch(make_kernel("increment", {freed})), CL_INVALID_KERNEL_ARGS);
  expect_violation("freed or foreign");

  cl_context other = clCreateContext(nullptr, 1, devices.data(), nullptr, nullptr, nullptr);
  void* foreign = clSVMAlloc(other, 0, 4, 0);
  EXPECT_EQ(try_launch(make_kernel("increment", {foreign})), CL_INVALID_KERNEL_ARGS);
  expect_violation("another context");
  clSVMFree(other, foreign);
  EXPECT_CL(clReleaseContext(other));
}

TEST_F(Coarse, APointerInAStructWorksOnlyWhileItIsDeclared) {
  const Box box{allocate(), 42};
  cl_kernel kernel = make_kernel("store_through");
  EXPECT_CL(clSetKernelArg(kernel, 0, sizeof box, &box));
  const auto declare = [&](const void* pointer, std::size_t size = sizeof(void*)) {
    return clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, size, static_cast<void*>(&pointer));
  };
  EXPECT_EQ(declare(box.pointer, 0), CL_INVALID_VALUE);
  EXPECT_CL(declare(box.pointer));
  EXPECT_CL(wait(launch(kernel)));
  EXPECT_EQ(read(box.pointer), 42);

  EXPECT_CL(declare(allocate()));
  EXPECT_NE(wait(launch(kernel)), CL_SUCCESS);
  expect_violation("neither passed nor declared");

  EXPECT_CL(declare(box.pointer));
  EXPECT_CL(wait(launch(kernel)));
}

TEST_F(Coarse, AKernelThatOverrunsItsAllocationFaults) {
  cl_kernel kernel = make_kernel("increment", {allocate(32)});
  const std::size_t items = 33;
  EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
  EXPECT_CL(clFinish(queue));
  expect_violation("in no live allocation");
}

TEST_F(Coarse, AllocationsFailPastTheLimits) {
  constexpr std::size_t largest = (std::size_t{512} << 20) / sizeof(int);
  EXPECT_EQ(allocate(largest + 1), nullptr);
  EXPECT_NE(allocate(largest), nullptr);
  EXPECT_NE(allocate(largest), nullptr);
  EXPECT_EQ(allocate(1), nullptr);
  const std::size_t limit = control->memory_limit();
  EXPECT_EQ(control->allocated_bytes(), limit);
  control->set_memory_limit(limit + sizeof(int));
  EXPECT_EQ(allocate(2), nullptr);
  EXPECT_NE(allocate(1), nullptr);
  control->set_memory_limit(limit);
}

}  // namespace
}  // namespace capstan::sim::test
