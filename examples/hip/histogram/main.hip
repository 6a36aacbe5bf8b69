// Counts the bytes of 16 MiB of managed memory with atomics, and checks every bin against the host.
#include "../check.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

constexpr unsigned bin_count = 256;

/// Each block counts in shared memory, so that global memory takes one addition for each of its bins.
__global__ void count_bytes(const unsigned char* bytes, std::size_t size, unsigned* bins) {
  __shared__ unsigned own[bin_count];
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < size; i += stride)
    atomicAdd(&own[bytes[i]], 1U);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}

int main() {
  constexpr std::size_t size = std::size_t{16} << 20U;
  unsigned char* bytes = nullptr;
  unsigned* bins = nullptr;
  CHECK(hipMallocManaged(&bytes, size));
  CHECK(hipMallocManaged(&bins, bin_count * sizeof(unsigned)));

  // The mean of two random bytes, so that the middle bins are contended.
  std::vector<unsigned> expected(bin_count);
  unsigned seed = 1;
  for (std::size_t i = 0; i < size; ++i) {
    seed = (seed * 1664525U) + 1013904223U;
    bytes[i] = static_cast<unsigned char>(((seed >> 24U) + ((seed >> 16U) & 255U)) / 2);
    ++expected[bytes[i]];
  }

  CHECK(hipMemset(bins, 0, bin_count * sizeof(unsigned)));
  count_bytes<<<2048, 256>>>(bytes, size, bins);
  CHECK(hipGetLastError());
  CHECK(hipDeviceSynchronize());

  const bool is_right = std::equal(expected.begin(), expected.end(), bins);
  std::printf("%zu bytes in %u bins, the fullest with %u: %s the host's count\n", size, bin_count,
              *std::max_element(bins, bins + bin_count), is_right ? "equals" : "DIFFERS FROM");
  CHECK(hipFree(bytes));
  CHECK(hipFree(bins));
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
