// Smooths 64 MiB of signal in chunks, on four streams. Callbacks produce each chunk and check its result, and
// its device memory comes from a pool in stream order, so the main thread submits everything and waits once.
#include "../check.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

constexpr unsigned chunk_count = 64;
constexpr unsigned stream_count = 4;
constexpr unsigned chunk_samples = 1U << 18U;
constexpr std::size_t input_samples = chunk_samples + 2;  // With a neighbour at each end.

__host__ __device__ int smoothed(int left, int middle, int right) {
  return (left + (2 * middle) + right) / 4;
}

__global__ void smooth(const int* input, int* output) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  output[i] = smoothed(input[i], input[i + 1], input[i + 2]);
}

namespace {

int sample(unsigned position) { return static_cast<int>((position * 2654435761U) >> 16U); }

std::atomic<unsigned> right_chunks{0};

struct Chunk {
  unsigned first;  ///< Its position in the signal.
  int* staging;    ///< Pinned memory, which the chunks of one stream use in turn.
};

void produce(void* data) {
  const Chunk& chunk = *static_cast<const Chunk*>(data);
  for (unsigned i = 0; i < input_samples; ++i) chunk.staging[i] = sample(chunk.first + i);
}

void consume(void* data) {
  const Chunk& chunk = *static_cast<const Chunk*>(data);
  for (unsigned i = 0; i < chunk_samples; ++i) {
    const unsigned at = chunk.first + i;
    if (chunk.staging[i] != smoothed(sample(at), sample(at + 1), sample(at + 2))) return;
  }
  ++right_chunks;
}

void submit(Chunk& chunk, hipMemPool_t pool, hipStream_t stream) {
  int* input = nullptr;
  int* output = nullptr;
  CHECK(hipLaunchHostFunc(stream, produce, &chunk));
  CHECK(hipMallocFromPoolAsync(&input, input_samples * sizeof(int), pool, stream));
  CHECK(hipMallocFromPoolAsync(&output, chunk_samples * sizeof(int), pool, stream));
  CHECK(hipMemcpyAsync(input, chunk.staging, input_samples * sizeof(int), hipMemcpyHostToDevice, stream));
  smooth<<<chunk_samples / 256, 256, 0, stream>>>(input, output);
  CHECK(hipGetLastError());
  CHECK(hipFreeAsync(input, stream));
  CHECK(hipMemcpyAsync(chunk.staging, output, chunk_samples * sizeof(int), hipMemcpyDeviceToHost, stream));
  CHECK(hipFreeAsync(output, stream));
  CHECK(hipLaunchHostFunc(stream, consume, &chunk));
}

}  // namespace

int main() {
  hipMemPoolProps description{};
  description.allocType = hipMemAllocationTypePinned;
  description.location.type = hipMemLocationTypeDevice;
  hipMemPool_t pool = nullptr;
  CHECK(hipMemPoolCreate(&pool, &description));
  int* staging = nullptr;
  CHECK(hipMallocHost(&staging, stream_count * input_samples * sizeof(int)));
  std::vector<hipStream_t> streams(stream_count);
  for (hipStream_t& stream : streams) CHECK(hipStreamCreate(&stream));
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&stop));

  // Events on the null stream come before and after the work of all four.
  std::vector<Chunk> chunks(chunk_count);
  CHECK(hipEventRecord(start));
  for (unsigned index = 0; index < chunk_count; ++index) {
    chunks[index] = {index * chunk_samples, staging + ((index % stream_count) * input_samples)};
    submit(chunks[index], pool, streams[index % stream_count]);
  }
  CHECK(hipEventRecord(stop));
  CHECK(hipEventSynchronize(stop));

  float milliseconds = 0;
  std::uint64_t peak = 0;
  CHECK(hipEventElapsedTime(&milliseconds, start, stop));
  CHECK(hipMemPoolGetAttribute(pool, hipMemPoolAttrReservedMemHigh, &peak));
  std::printf("%u of %u chunks equal the host's, after %.0f ms, with at most %u MiB in the pool\n",
              right_chunks.load(), chunk_count, static_cast<double>(milliseconds),
              static_cast<unsigned>(peak >> 20U));

  for (hipEvent_t event : {start, stop}) CHECK(hipEventDestroy(event));
  for (hipStream_t stream : streams) CHECK(hipStreamDestroy(stream));
  CHECK(hipFreeHost(staging));
  CHECK(hipMemPoolDestroy(pool));
  return right_chunks == chunk_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
