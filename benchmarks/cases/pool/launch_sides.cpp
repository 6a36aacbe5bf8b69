#include "cases/launcher.hpp"
#include "cases/pool/hold.hpp"
#include "cases/pool/sides.hpp"

#include <capstan/temporary.hpp>
#include <capstan/usm_pool.hpp>

#include <stdexcept>
#include <vector>

namespace capstan::bench::pool {
namespace {

enum class Scratch { kept, temporary };

class LaunchWithScratch final : public Side {
 public:
  LaunchWithScratch(const Device& device, Scratch scratch)
      : launcher_{device, MemoryKind::device, 1, scratch_kernel_name},
        pool_{launcher_.queue().device()},
        kept_{scratch == Scratch::kept ? allocate() : Temporary<Word>{}} {}

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      kept_.empty() ? launcher_.launch(0, allocate()) : launcher_.launch(0, kept_);
    }
    launcher_.queue().finish();
  }

  void verify() override { launcher_.verify(); }

 private:
  [[nodiscard]] Temporary<Word> allocate() const {
    return {pool_, allocation_bytes / sizeof(Word), launcher_.queue()};
  }

  Launcher launcher_;
  USMPool pool_;
  Temporary<Word> kept_;
};

class FinishAmongPools final : public Side {
 public:
  FinishAmongPools(const Device& device, std::size_t pools)
      : launcher_{device, MemoryKind::device}, other_queue_{launcher_.queue().device()}, hold_{other_queue_} {
    for (std::size_t made = 0; made < pools; ++made) {
      const USMPool& pool =
          pools_.emplace_back(other_queue_.device(), PoolOptions{.max_size = 16 * allocation_bytes});
      pool.free(pool.allocate_bytes(allocation_bytes, other_queue_), other_queue_);
    }
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      launcher_.launch();
      launcher_.queue().finish();
    }
  }

  void verify() override {
    launcher_.verify();
    hold_.verify();
    for (const USMPool& pool : pools_) {
      if (pool.stats().reserved_bytes == 0)
        throw std::runtime_error{"a pool lost memory whose free is pending"};
    }
  }

 private:
  Launcher launcher_;
  Queue other_queue_;
  std::vector<USMPool> pools_;
  Hold hold_;
};

}  // namespace

SidePtr launch_with_temporary(const Device& device) {
  return std::make_unique<LaunchWithScratch>(device, Scratch::temporary);
}

SidePtr launch_without_temporary(const Device& device) {
  return std::make_unique<LaunchWithScratch>(device, Scratch::kept);
}

SidePtr finish_among_pools(const Device& device, std::size_t pools) {
  return std::make_unique<FinishAmongPools>(device, pools);
}

}  // namespace capstan::bench::pool
