// Indices, shared memory and barriers.

#include "check.hpp"

#include <numeric>

namespace threads {

__global__ void number_threads(unsigned* numbers) {
  const dim3 block = blockDim;
  const uint3 thread = threadIdx;
  const unsigned block_number = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned number =
      block_number * block.x * block.y * block.z + (thread.z * block.y + thread.y) * block.x + thread.x;
  numbers[number] += number + gridDim.z;
}

TEST(EveryThreadOfAThreeDimensionalGridRunsOnce) {
  const check::Buffer<unsigned> numbers(2UL * 3 * 5 * 7 * 4 * 6);
  number_threads<<<dim3(2, 3, 5), dim3(7, 4, 6)>>>(numbers.get());
  std::vector<unsigned> expected(numbers.read().size());
  std::iota(expected.begin(), expected.end(), 5U);
  CHECK_EQ(numbers.read(), expected);
}

template <class T, unsigned size>
__global__ void __launch_bounds__(size) sum_blocks(const T* values, T* sums) {
  __shared__ T partial[size];
  partial[threadIdx.x] = values[blockIdx.x * size + threadIdx.x];
  __syncthreads();
  for (unsigned half = size / 2; half != 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

TEST(TheLargestBlockSharesMemoryAcrossBarriers) {
  std::vector<long long> values(3UL * 1024);
  std::iota(values.begin(), values.end(), 1LL << 40);
  const check::Buffer<long long> input(values);
  const check::Buffer<long long> sums(3);
  sum_blocks<long long, 1024><<<3, 1024>>>(input.get(), sums.get());
  std::vector<long long> expected(3);
  for (std::size_t i = 0; i < values.size(); ++i) expected[i / 1024] += values[i];
  CHECK_EQ(sums.read(), expected);
}

__device__ __noinline__ unsigned from_neighbour(unsigned value) {
  __shared__ unsigned slots[8][8];
  slots[threadIdx.y][threadIdx.x] = value;
  __syncthreads();
  value = slots[threadIdx.x][threadIdx.y] + slots[0][1];
  __syncthreads();
  return value;
}

template <unsigned rounds>
__global__ void pass_around(unsigned* wrong) {
  __shared__ unsigned owner;
  if (threadIdx.x + threadIdx.y == 0) owner = blockIdx.x;
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned sum = from_neighbour(blockIdx.x + round);
    if (sum != 2 * (owner + round)) atomicAdd(wrong, 1);
  }
}

TEST(BlocksThatRunAtOnceHaveTheirOwnSharedMemory) {
  const check::Buffer<unsigned> wrong(1);
  pass_around<500><<<2000, dim3(8, 8)>>>(wrong.get());
  pass_around<1><<<2, dim3(8, 8)>>>(wrong.get());
  CHECK_EQ(wrong.read()[0], 0U);
}

__device__ __noinline__ float mirrored(unsigned index) {
  extern __shared__ float floats[];
  return floats[blockDim.x - 1 - index];
}

__global__ void reverse_in_dynamic_memory(float* values, int* is_aligned) {
  extern __shared__ float4 vectors[];
  __shared__ float offsets[64];
  offsets[threadIdx.x % 64] = 0.5F;
  reinterpret_cast<float*>(vectors)[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = mirrored(threadIdx.x) + offsets[7];
  *is_aligned = reinterpret_cast<std::size_t>(vectors) % 16 == 0;
}

TEST(DynamicSharedMemoryIsOneArrayUnderEveryNameAndApartFromStatic) {
  for (const unsigned count : {8U, 500U}) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0F);
    const check::Buffer<float> buffer(values);
    const check::Buffer<int> is_aligned(1);
    reverse_in_dynamic_memory<<<1, count, count * sizeof(float)>>>(buffer.get(), is_aligned.get());
    std::iota(values.rbegin(), values.rend(), 0.5F);
    CHECK_EQ(buffer.read(), values);
    CHECK_EQ(is_aligned.read()[0], 1);
  }
}

__global__ void vote(int* results) {
  const int votes[] = {__syncthreads_count(threadIdx.x % 3 == 0), __syncthreads_and(threadIdx.x != 5),
                       __syncthreads_and(7), __syncthreads_or(threadIdx.x == 5), __syncthreads_or(0)};
  if (threadIdx.x < 5) results[threadIdx.x] = threadIdx.x == 0 ? votes[0] : votes[threadIdx.x] != 0;
}

TEST(BarriersCountVotes) {
  const check::Buffer<int> results(5);
  vote<<<1, 100>>>(results.get());
  CHECK_EQ(results.read(), std::vector<int>{34, 0, 1, 1, 0});
}

__global__ void sum_in_last_block(volatile unsigned* parts, unsigned* done, unsigned* total) {
  parts[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicInc(done, gridDim.x) != gridDim.x - 1) return;
  __threadfence();
  for (unsigned i = 0; i < gridDim.x; ++i) *total += parts[i];
}

TEST(AFenceShowsABlocksWritesToTheLastBlock) {
  const check::Buffer<unsigned> memory(202);
  sum_in_last_block<<<200, 1>>>(memory.get() + 2, memory.get(), memory.get() + 1);
  CHECK_EQ(memory.read()[1], 199U * 200 / 2);
}

}  // namespace threads
