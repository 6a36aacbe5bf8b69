#include "raw/cuda/sides.hpp"

#include "cases/workload.hpp"
#include "raw/cuda/runtime.hpp"

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace capstan::bench::raw::cuda {
namespace {

class AllocateAndFree final : public Side {
 public:
  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      void* block = nullptr;
      cuda_.check("cudaMallocAsync", cuda_.malloc_async(&block, allocation_bytes, stream_.get()));
      cuda_.check("cudaFreeAsync", cuda_.free_async(block, stream_.get()));
    }
    cuda_.check("cudaStreamSynchronize", cuda_.synchronize(stream_.get()));
  }

  void verify() override {
    std::uint64_t reserved = 0;
    cuda_.check("cudaMemPoolGetAttribute",
                cuda_.get_pool_attribute(pool_, PoolAttribute::reserved_now, &reserved));
    if (reserved == 0) throw std::runtime_error{"CUDA's pool did not keep its memory"};
  }

 private:
  Runtime cuda_ = load_runtime();
  MemoryPool pool_ = keep_pool_memory(cuda_);
  Held<OpaqueStream> stream_ = make_stream(cuda_);
};

class Memcpy final : public CopySide {
 public:
  explicit Memcpy(const Transfer& transfer) : pageable_(transfer.words()) {
    void* memory = nullptr;
    cuda_.check("cudaMalloc", cuda_.malloc_device(&memory, transfer.bytes));
    memory_.reset(memory);
    prepare(transfer.direction, static_cast<Word*>(memory), pageable_);
  }

 private:
  void copy_and_wait(Direction direction, Word* target, const Word* source, std::size_t words) override {
    const CopyKind kind = direction == Direction::up ? CopyKind::to_device : CopyKind::to_host;
    cuda_.check("cudaMemcpy", cuda_.copy(target, source, words * sizeof(Word), kind));
    // An upload of pageable memory returns once it is staged.
    cuda_.check("cudaStreamSynchronize", cuda_.synchronize(nullptr));
  }

  Runtime cuda_ = load_runtime();
  Held<void> memory_{nullptr, cuda_.free_device};
  std::vector<Word> pageable_;
};

}  // namespace

SidePtr allocate_and_free() { return std::make_unique<AllocateAndFree>(); }

SidePtr copy(const Transfer& transfer) { return std::make_unique<Memcpy>(transfer); }

}  // namespace capstan::bench::raw::cuda
