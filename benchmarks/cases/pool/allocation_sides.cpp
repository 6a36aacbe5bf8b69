#include "cases/pool/dice.hpp"
#include "cases/pool/hold.hpp"
#include "cases/pool/sides.hpp"
#include "cases/workload.hpp"

#include <capstan/context.hpp>
#include <capstan/usm_pool.hpp>

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <new>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace capstan::bench::pool {
namespace {

class PoolSource {
 public:
  PoolSource(const Device& device, Order order)
      : queue_{Context{device}.devices().front()}, pool_{queue_.device()}, order_{order} {
    if (order == Order::held_queue) hold_.emplace(queue_);
  }

  [[nodiscard]] void* allocate(std::size_t bytes) const {
    return order_ == Order::immediate ? pool_.allocate_bytes(bytes) : pool_.allocate_bytes(bytes, queue_);
  }

  void free(void* block) const { order_ == Order::immediate ? pool_.free(block) : pool_.free(block, queue_); }

  void complete() const {
    if (order_ == Order::idle_queue) queue_.finish();
  }

  /// Throws unless the pool counts just these bytes as used.
  void verify(std::size_t live_bytes) const {
    if (hold_) hold_->verify();
    const std::size_t used = pool_.stats().used_bytes;
    if (used != live_bytes) {
      throw std::runtime_error{fmt::format("the pool has {} bytes in use, not {}", used, live_bytes)};
    }
  }

 private:
  Queue queue_;
  USMPool pool_;
  Order order_;
  std::optional<Hold> hold_;
};

struct MallocSource {
  static void* allocate(std::size_t bytes) {
    void* volatile block = std::malloc(bytes);  // Volatile, or the compiler removes the pair of calls.
    if (block == nullptr) throw std::bad_alloc{};
    return block;
  }

  static void free(void* block) { std::free(block); }
  static void complete() {}
  static void verify(std::size_t /*live_bytes*/) {}
};

template <class Source>
class Blocks final : public Side {
 public:
  template <class... Arguments>
  explicit Blocks(const Pattern& pattern, const Arguments&... arguments)
      : source_{arguments...}, replaces_{pattern.replaces}, live_(pattern.live_blocks) {
    for (std::size_t& size : sizes_) {
      size = pattern.mixed_sizes ? dice_.log_uniform(64, std::size_t{16} << 10U) : allocation_bytes;
    }
    for (Block& block : live_) block = allocate_any();
    replace(live_.size());
  }

  ~Blocks() override {
    try {
      for (const Block& block : live_) source_.free(block.address);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run has reported its first failure.
    }
  }

  void run(std::size_t operations) override {
    replaces_ ? replace(operations) : cycle(operations);
    source_.complete();
  }

  void verify() override {
    std::size_t live_bytes = 0;
    for (const Block& block : live_) live_bytes += block.bytes;
    source_.verify(live_bytes);
  }

 private:
  struct Block {
    void* address = nullptr;
    std::size_t bytes = 0;
  };

  Block allocate_any() {
    const std::size_t bytes = sizes_[dice_.below(sizes_.size())];
    return {source_.allocate(bytes), bytes};
  }

  void cycle(std::size_t operations) {
    for (std::size_t done = 0; done < operations; ++done) {
      source_.free(source_.allocate(sizes_[done % sizes_.size()]));
    }
  }

  void replace(std::size_t operations) {
    for (std::size_t done = 0; done < operations; ++done) {
      Block& block = live_[dice_.below(live_.size())];
      source_.free(std::exchange(block.address, nullptr));
      block = allocate_any();
    }
  }

  Source source_;
  bool replaces_;
  Dice dice_{1};
  std::array<std::size_t, 1024> sizes_{};
  std::vector<Block> live_;
};

}  // namespace

SidePtr allocate_and_free(const Device& device, Order order, const Pattern& pattern) {
  return std::make_unique<Blocks<PoolSource>>(pattern, device, order);
}

SidePtr malloc_and_free(const Pattern& pattern) { return std::make_unique<Blocks<MallocSource>>(pattern); }

}  // namespace capstan::bench::pool
