#include "core/pool.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/process_exit.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace capstan::core {
namespace {

// A launch that may reach anything pays for each slab, so slabs grow fast at first. Later they grow by an
// eighth, which bounds what is reserved and unused.
constexpr std::size_t first_slab_bytes = std::size_t{2} << 20U;
constexpr std::size_t fast_growth_limit = std::size_t{32} << 20U;

/// A kernel may be given the end of a block, which must not be the start of the next, or outside the slab.
constexpr std::size_t end_padding = 1;

std::size_t next_slab_bytes(std::size_t reserved) {
  return std::max(std::clamp(4 * reserved, first_slab_bytes, fast_growth_limit),
                  align_up(reserved / 8, first_slab_bytes));
}

/// Every pool of the process, for when a device runs out of memory.
struct AllPools {
  Mutex mutex;
  std::map<const Pool*, std::weak_ptr<Pool>> pools;

  static AllPools& get() {
    static auto* const all = new AllPools;
    return *all;
  }
};

/// Returns to the driver all that can be: pending frees, and then the unused slabs of every pool.
void relieve_pressure() {
  const auto pools = [] {
    const Lock lock{AllPools::get().mutex};
    return AllPools::get().pools;
  }();
  for (const auto& [key, weak] : pools) {
    const std::shared_ptr<Pool> pool = weak.lock();
    if (pool == nullptr) continue;
    Reclaimer& reclaimer = pool->device().context().reclaimer();
    reclaimer.drain();
    pool->trim(0);
    reclaimer.drain();  // The slabs wait for the launches that named them.
  }
}

}  // namespace

void check_kind(MemoryKind kind) {
  if (kind != MemoryKind::device && kind != MemoryKind::host && kind != MemoryKind::shared) {
    fail(Errc::invalid_argument, "{} is not a MemoryKind; use device, host or shared",
         static_cast<int>(kind));
  }
}

std::shared_ptr<Pool> Pool::make(std::shared_ptr<Device> device, const PoolOptions& options) {
  check_kind(options.kind);
  std::shared_ptr<Pool> pool{new Pool{*device, options}};
  pool->owned_device_ = std::move(device);
  pool->introduce(pool);
  return pool;
}

std::unique_ptr<Pool> Pool::make_default(Device& device, MemoryKind kind) {
  std::unique_ptr<Pool> pool{new Pool{device, {.kind = kind}}};
  pool->introduce({device.share(), pool.get()});
  return pool;
}

void Pool::introduce(const std::shared_ptr<Pool>& self) {
  self_ = self;
  const Lock lock{AllPools::get().mutex};
  AllPools::get().pools[this] = self;
}

Pool::~Pool() {
  const Lock lock{AllPools::get().mutex};
  AllPools::get().pools.erase(this);
}

PoolStats Pool::stats() const {
  const Lock lock{mutex_};
  return stats_;
}

void* Pool::allocate(std::size_t bytes, std::size_t alignment) {
  if ((alignment != 0 && !std::has_single_bit(alignment)) || alignment > max_alignment) {
    fail(Errc::invalid_argument, "the alignment {} is not a power of two up to {}", alignment, max_alignment);
  }
  if (bytes == 0) return nullptr;
  if (drivers_are_gone()) throw exit_error();
  alignment = std::max(alignment, default_alignment);
  const std::uint64_t largest = device_.info().properties.max_allocation_bytes;
  if (bytes > largest || alignment - default_alignment > largest - bytes) {
    fail(Errc::out_of_memory,
         "{} bytes aligned to {} is more than the device allocates at once, {}; split it", bytes, alignment,
         largest);
  }

  const BlockPtr block = find_room(bytes, alignment);
  try {
    if (options_.kind != MemoryKind::device &&
        device_.info().capabilities.memory_model == MemoryModel::coarse_grain_svm) {
      block->region = device_.context().coherence().track(block->base, bytes, device_.service_queue());
    }
    AddressMap::get().add({block, self_.lock()});
  } catch (...) {
    recycle(block);
    throw;
  }
  const Lock lock{mutex_};
  stats_.used_bytes += bytes;
  return block->base;
}

BlockPtr Pool::find_room(std::size_t bytes, std::size_t alignment) {
  if (BlockPtr block = take(bytes, alignment)) return block;
  device_.context().reclaimer().poll();
  if (BlockPtr block = take(bytes, alignment)) return block;
  if (BlockPtr block = grow(bytes, alignment)) return block;

  relieve_pressure();
  if (BlockPtr block = take(bytes, alignment)) return block;
  if (BlockPtr block = grow(bytes, alignment)) return block;
  const PoolStats now = stats();
  fail(Errc::out_of_memory,
       "{} has no room for {} bytes, and this pool uses {} of the {} that it holds; free some memory",
       device_.info().properties.name, bytes, now.used_bytes, now.reserved_bytes);
}

/// Null if the heap has no room, even with `addition`, which no other thread can take first.
BlockPtr Pool::take(std::size_t bytes, std::size_t alignment, std::unique_ptr<Slab> addition) {
  const Lock lock{mutex_};
  if (addition != nullptr) {
    heap_.add_slab(addition->start(), addition->size());
    stats_.reserved_bytes += addition->size();
    const Address start = addition->start();
    slabs_[start] = std::move(addition);
  }
  const std::optional<Extent> extent = heap_.take(bytes + end_padding, alignment);
  if (!extent) return nullptr;
  Slab* const slab = slabs_[extent->slab].get();
  auto block = std::make_shared<Block>();
  block->base = slab->base() + (extent->start - extent->slab);
  block->size = bytes;
  block->extent = *extent;
  block->slab = slab;
  block->kind = options_.kind;
  block->device = &device_;
  return block;
}

/// Null if the driver has no room.
BlockPtr Pool::grow(std::size_t bytes, std::size_t alignment) {
  const std::size_t least = align_up(bytes + end_padding, default_alignment) + alignment;
  const std::size_t preferred = std::min<std::size_t>(next_slab_bytes(stats().reserved_bytes),
                                                      device_.info().properties.max_allocation_bytes);
  // Unused slabs are too small for a large block, and would pile up under requests that keep growing.
  if (least > fast_growth_limit) trim(0);

  for (std::size_t size = std::max(preferred, least);; size = least) {
    try {
      return take(bytes, alignment, std::make_unique<Slab>(device_, size, options_.kind));
    } catch (const Error& error) {
      if (error.code() != Errc::out_of_memory) throw;
      if (size == least) return nullptr;
    }
  }
}

void Pool::free(const void* pointer, const Pool* pool, const std::optional<Point>& after) {
  if (pointer == nullptr) return;
  AddressMap::Entry entry = AddressMap::get().remove(pointer, pool);
  Pool& owner = *entry.pool;
  {
    const Lock lock{owner.mutex_};
    owner.stats_.used_bytes -= entry.block->size;
  }
  owner.recycle_after(after ? Clock{*after} : owner.device_.context().submitted(), std::move(entry.block));
}

void Pool::recycle_after(Clock clock, BlockPtr block) {
  device_.context().reclaimer().defer(
      std::move(clock), [self = self_.lock(), block = std::move(block)] { self->recycle(block); });
}

void Pool::recycle(const BlockPtr& block) {
  Context& context = device_.context();
  if (block->region != nullptr) {
    if (const std::optional<Point> later = context.coherence().untrack(block->region)) {
      recycle_after(Clock{*later}, block);
      return;
    }
  }
  {
    const Lock lock{mutex_};
    const bool is_surplus = heap_.give(block->extent) && stats_.reserved_bytes > options_.release_threshold;
    if (!is_surplus || std::exchange(awaits_trim_, true)) return;
  }
  context.reclaimer().defer_to_sweep([weak = self_] {
    if (const std::shared_ptr<Pool> pool = weak.lock()) pool->trim(pool->options_.release_threshold);
  });
}

void Pool::trim(std::size_t keep_bytes) {
  std::vector<std::unique_ptr<Slab>> surplus;  // Destroyed after the lock.
  const Lock lock{mutex_};
  if (keep_bytes <= options_.release_threshold) awaits_trim_ = false;
  for (const Address start : heap_.unused_slabs()) {
    if (stats_.reserved_bytes <= keep_bytes) break;
    heap_.remove_slab(start);
    surplus.push_back(std::move(slabs_.extract(start).mapped()));
    stats_.reserved_bytes -= surplus.back()->size();
  }
}

}  // namespace capstan::core
