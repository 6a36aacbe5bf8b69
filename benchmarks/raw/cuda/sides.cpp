#include "raw/cuda/sides.hpp"

#include "cases/workload.hpp"
#include "raw/cuda/runtime.hpp"

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace capstan::bench::raw::cuda {
namespace {

class AllocateAndFree final : public Side {
 public:
  AllocateAndFree() {
    cuda_.check("cudaDeviceGetDefaultMemPool", cuda_.get_default_pool(&pool_, first_device));
    std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
    cuda_.check("cudaMemPoolSetAttribute",
                cuda_.set_pool_attribute(pool_, PoolAttribute::release_threshold, &threshold));
    cuda_.check("cudaStreamCreateWithFlags", cuda_.create_stream(&stream_, non_blocking_stream));
  }

  ~AllocateAndFree() override { cuda_.destroy_stream(stream_); }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      void* block = nullptr;
      cuda_.check("cudaMallocAsync", cuda_.malloc_async(&block, allocation_bytes, stream_));
      cuda_.check("cudaFreeAsync", cuda_.free_async(block, stream_));
    }
    cuda_.check("cudaStreamSynchronize", cuda_.synchronize(stream_));
  }

  /// A pool that emptied at each synchronisation would be a slow and unfair baseline.
  void verify() override {
    std::uint64_t reserved = 0;
    cuda_.check("cudaMemPoolGetAttribute",
                cuda_.get_pool_attribute(pool_, PoolAttribute::reserved_now, &reserved));
    if (reserved == 0) throw std::runtime_error{"CUDA's pool did not keep its memory"};
  }

 private:
  Runtime cuda_ = load_runtime();
  MemoryPool pool_ = nullptr;
  Stream stream_ = nullptr;
};

}  // namespace

SidePtr allocate_and_free() { return std::make_unique<AllocateAndFree>(); }

}  // namespace capstan::bench::raw::cuda
