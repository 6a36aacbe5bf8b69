// Cooperative launches, and the occupancy that sizes them.

#include "runtime_graph_support.hpp"

#include <hip/hip_cooperative_groups.h>

#include <cassert>

namespace runtime {

namespace cg = cooperative_groups;

/// In each step, every thread takes the word that the next block wrote in the step before.
__global__ void rotate_words(int* words, int steps) {
  extern __shared__ int own[];
  const cg::grid_group grid = cg::this_grid();
  const auto count = static_cast<int>(grid.size());
  const auto me = static_cast<int>(grid.thread_rank());
  const auto next = static_cast<int>((grid.thread_rank() + cg::this_thread_block().size()) % grid.size());
  own[0] = 1;
  words[me] = grid.is_valid() ? me : -1;
  for (int step = 0; step < steps; ++step) {
    grid.sync();
    words[((step + 1) % 2 * count) + me] = words[(step % 2 * count) + next] + own[0];
  }
}

/// A launch of that kernel that fills the device.
struct Rotation {
  explicit Rotation(unsigned block_size, unsigned bytes = 4) : threads{block_size}, shared_bytes{bytes} {}

  [[nodiscard]] unsigned count_blocks() const {
    if (properties().cooperativeLaunch == 0) SKIP("it needs cooperative launches");
    int each = 0;
    CHECK_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, rotate_words, static_cast<int>(threads),
                                                          shared_bytes));
    return static_cast<unsigned>(each * properties().multiProcessorCount);
  }

  [[nodiscard]] hipError_t launch(hipStream_t stream, dim3 grid) const {
    int* first = words.get();
    int count = steps;
    void* arguments[] = {static_cast<void*>(&first), &count};
    return hipLaunchCooperativeKernel(rotate_words, grid, threads, arguments, shared_bytes, stream);
  }

  void verify() const {
    const Ints found = words.read();
    const unsigned count = blocks * threads;
    for (unsigned i = 0; i < count; ++i)
      CHECK_EQ(found[i], static_cast<int>((i + steps * threads) % count) + steps);
  }

  static constexpr int steps = 20;
  unsigned threads;
  unsigned shared_bytes;
  unsigned blocks = count_blocks();
  Buffer<int> words{std::size_t{2} * blocks * threads};
};

TEST(a_grid_that_fills_the_device_synchronizes_and_a_larger_one_is_refused) {
  for (const unsigned threads : {1U, 96U, 1024U}) {
    for (const unsigned shared_bytes : {4U, 6144U, 6272U, 20000U, 49152U, 76000U}) {
      if (shared_bytes > properties().sharedMemPerBlockOptin) continue;
      CHECK_OK(hipFuncSetAttribute(reinterpret_cast<const void*>(rotate_words),
                                   hipFuncAttributeMaxDynamicSharedMemorySize,
                                   std::max(49152, static_cast<int>(shared_bytes))));
      const Rotation rotation{threads, shared_bytes};
      CHECK_FAILS(rotation.launch(nullptr, rotation.blocks + 1), hipErrorCooperativeLaunchTooLarge);
      CHECK_OK(rotation.launch(nullptr, threads == 96 ? dim3{1, 1, rotation.blocks} : dim3{rotation.blocks}));
      rotation.verify();
    }
  }
}

TEST(grids_of_several_streams_all_end_and_a_held_one_holds_up_no_other) {
  const Rotation rotations[] = {Rotation{256}, Rotation{64, 20000}, Rotation{1024}};
  const Stream streams[3];
  CHECK_OK(rotations[0].launch(streams[0], rotations[0].blocks));
  Gate gate{streams[0]};
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 3; ++i) CHECK_OK(rotations[i].launch(streams[i], rotations[i].blocks));
  }
  CHECK_OK(hipStreamSynchronize(streams[1]));
  CHECK_OK(hipStreamSynchronize(streams[2]));
  gate.open();
  for (const Rotation& rotation : rotations) rotation.verify();
}

TEST(a_captured_cooperative_launch_stays_one) {
  const Rotation rotation{128};
  const Stream stream;
  const Graph graph{stream, [&] { CHECK_OK(rotation.launch(stream, rotation.blocks)); }};
  hipKernelNodeAttrValue value{};
  CHECK_OK(hipGraphKernelNodeGetAttribute(nodes_of(graph).at(0), hipKernelNodeAttributeCooperative, &value));
  CHECK_EQ(value.cooperative, 1);
  const Executable executable{graph};
  value.cooperative = 0;
  CHECK_OK(hipGraphKernelNodeSetAttribute(nodes_of(graph).at(0), hipKernelNodeAttributeCooperative, &value));
#ifndef __NVCC__  // CUDA 13 gives the result in a structure.
  hipGraphNode_t at_fault = nullptr;
  hipGraphExecUpdateResult result{};
  CHECK_FAILS(hipGraphExecUpdate(executable, graph, &at_fault, &result), hipErrorGraphExecUpdateFailure);
#endif
  executable.run(stream);
  rotation.verify();
}

/// It keeps more values than 1,024 threads have registers for.
__device__ __forceinline__ void keep_many(volatile float* values) {
  float kept[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) kept[i] = values[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) values[100 + i] = kept[99 - i] + 1;
}

__global__ void unbounded(float* values) { keep_many(values); }
__global__ void __launch_bounds__(1024) one_large_block(float* values) { keep_many(values); }
__global__ void __launch_bounds__(128, 8) eight_small_blocks(float* values) { keep_many(values); }

TEST(launch_bounds_limit_the_registers_which_decide_the_occupancy) {
  if (properties().regsPerBlock == 0) SKIP("it needs a device that counts registers");
  hipFuncAttributes attributes{};
  CHECK_OK(hipFuncGetAttributes(&attributes, unbounded));
  CHECK(attributes.numRegs > 100 && attributes.maxThreadsPerBlock < 1024);
  const Buffer<float> values{200};
  unbounded<<<1, static_cast<unsigned>(attributes.maxThreadsPerBlock)>>>(values.get());
  CHECK_OK(hipGetLastError());
  unbounded<<<1, static_cast<unsigned>(attributes.maxThreadsPerBlock) + 1>>>(values.get());
  CHECK_EQ(hipGetLastError(), hipErrorLaunchOutOfResources);

  one_large_block<<<1, 1024>>>(values.get());
  CHECK_EQ(values.read().back(), 1.0F);
  int blocks = 0;
  CHECK_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, eight_small_blocks, 128, 0));
  CHECK(blocks >= 8);
  CHECK_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append_digit, 256, 0));
  CHECK_EQ(blocks * 256, properties().maxThreadsPerMultiProcessor);
}

#ifndef __NVCC__  // A process cannot use CUDA again after a failed kernel.
/// Its first thread would end the loop in the third round.
__global__ void fail_in_second_round(volatile int* is_done) {
  for (int round = 0; *is_done == 0; ++round) {
    cg::this_grid().sync();
    if (cg::this_grid().thread_rank() == 0) {
      assert(round != 1);
      *is_done = round / 2;
    }
    cg::this_grid().sync();
  }
}

TEST(a_grid_whose_first_thread_fails_ends_as_does_the_next_and_all_works_after_a_reset) {
  {
    const Rotation rotation{64};
    const Stream streams[2];
    const Buffer<int> is_done{1};
    int* flag = is_done.get();
    void* arguments[] = {static_cast<void*>(&flag)};
    Gate gate{nullptr};
    CHECK_OK(hipLaunchCooperativeKernel(fail_in_second_round, 32, 64, arguments, 0, streams[0]));
    const Event failed{hipEventDisableTiming};
    CHECK_OK(hipEventRecord(failed, streams[0]));
    CHECK_OK(hipStreamWaitEvent(streams[1], failed, 0));
    CHECK_OK(rotation.launch(streams[1], rotation.blocks));
    gate.open();
    CHECK_EQ(hipDeviceSynchronize(), hipErrorAssert);
  }
  CHECK_OK(hipDeviceReset());
  const Rotation rotation{64};
  CHECK_OK(rotation.launch(nullptr, rotation.blocks));
  rotation.verify();
}

TEST(a_device_without_cooperative_launches_refuses_them) {
  if (properties().cooperativeLaunch != 0) SKIP("it needs a device without them");
  int* values = nullptr;
  int digit = 0;
  void* arguments[] = {static_cast<void*>(&values), &digit};
  CHECK_FAILS(hipLaunchCooperativeKernel(append_digit, 2, 1, arguments), hipErrorNotSupported);
}
#endif

}  // namespace runtime
