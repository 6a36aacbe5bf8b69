// Blocks that take all of the shared memory.

#include "runtime_support.hpp"

namespace runtime {

/// Counts the words that did not keep what was written.
template <unsigned static_words>
__global__ void fill_shared(int* wrong, unsigned dynamic_words) {
  __shared__ unsigned fixed[static_words != 0 ? static_words : 1];
  extern __shared__ unsigned rest[];
  const auto word = [&](unsigned index) -> unsigned& {
    if constexpr (static_words != 0) {
      if (index < static_words) return fixed[index];
    }
    return rest[index - static_words];
  };
  const unsigned words = static_words + dynamic_words;
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) word(i) = i + blockIdx.x;
  __syncthreads();
  int count = 0;
  for (unsigned i = blockDim.x - 1 - threadIdx.x; i < words; i += blockDim.x)
    count += word(i) != i + blockIdx.x ? 1 : 0;
  wrong[blockIdx.x * blockDim.x + threadIdx.x] = count + 1;
}

template <unsigned static_words>
void check_filling(std::size_t bytes) {
  const std::size_t dynamic = bytes - static_words * sizeof(unsigned);
  const Buffer<int> wrong{128};
  fill_shared<static_words>
      <<<2, 64, dynamic>>>(wrong.get(), static_cast<unsigned>(dynamic / sizeof(unsigned)));
  CHECK_OK(hipGetLastError());
  CHECK_EQ(wrong.read(), Ints(128, 1));
}

TEST(a_block_may_have_all_of_the_shared_memory) {
  check_filling<0>(properties().sharedMemPerBlock);
  check_filling<1024>(properties().sharedMemPerBlock);
}

TEST(a_kernel_that_asks_may_have_more_shared_memory_and_then_runs_one_block_at_a_time) {
  const auto most = static_cast<int>(properties().sharedMemPerBlockOptin - 4096);
  const auto* kernel = reinterpret_cast<const void*>(fill_shared<1024>);
  CHECK_FAILS(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, most + 1),
              hipErrorInvalidValue);
  CHECK_OK(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, most));
  hipFuncAttributes attributes{};
  CHECK_OK(hipFuncGetAttributes(&attributes, kernel));
  CHECK_EQ(attributes.maxDynamicSharedSizeBytes, most);
  int blocks = 0;
  CHECK_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 64, static_cast<std::size_t>(most)));
  CHECK_EQ(blocks, 1);
  check_filling<1024>(properties().sharedMemPerBlockOptin);
}

/// It keeps about as many values as 1,024 threads have registers for.
__global__ void keep_values(volatile float* values) {
  extern __shared__ float words[];
  float kept[55];
#pragma unroll
  for (int i = 0; i < 55; ++i) kept[i] = values[i];
  words[threadIdx.x] = 1;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 55; ++i) values[55 + i] = kept[54 - i] + words[blockDim.x - 1 - threadIdx.x];
}

TEST(all_of_the_shared_memory_does_not_make_the_largest_block_smaller) {
  hipFuncAttributes attributes{};
  CHECK_OK(hipFuncGetAttributes(&attributes, keep_values));
  const Buffer<float> values{110};
  keep_values<<<1, static_cast<unsigned>(attributes.maxThreadsPerBlock), properties().sharedMemPerBlock>>>(
      values.get());
  CHECK_OK(hipGetLastError());
  CHECK_EQ(values.read().back(), 1.0F);
}

}  // namespace runtime
