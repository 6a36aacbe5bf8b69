// Where a pool finds room: in the queue's own frees, in complete ones, in others' that are ordered before the
// queue, in a new slab, and at last in what every pool can give up.
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/pool/all_pools.hpp"
#include "core/pool/pool.hpp"
#include "core/pool/slab.hpp"
#include "core/process_exit.hpp"
#include "core/queue.hpp"

#include <algorithm>
#include <bit>

namespace capstan::core {
namespace {

// A launch that may reach anything pays for each slab, so slabs grow fast at first. Later they grow by a
// fraction, which bounds what is reserved and unused.
constexpr std::size_t first_slab_bytes = std::size_t{2} << 20U;
constexpr std::size_t fast_growth_limit = std::size_t{32} << 20U;

/// With its overhead, a slab is a whole number of a GPU's large pages.
std::size_t next_capacity(std::size_t reserved) {
  const std::size_t bytes = std::max(std::min(4 * reserved, fast_growth_limit), reserved / 16);
  return align_up(std::max(bytes, first_slab_bytes), first_slab_bytes) - Slab::overhead;
}

/// The capacity of a slab that holds the request wherever the driver puts it.
std::size_t least_capacity(const Request& request) {
  return align_up(request.bytes, granule) + request.alignment - granule;
}

bool is_complete(const Chunk& chunk) noexcept { return chunk.position <= chunk.stash->timeline->completed(); }

}  // namespace

void* Pool::allocate(std::size_t bytes, std::size_t alignment, Queue* queue) {
  const Request request{bytes, std::max(alignment, granule)};
  if ((alignment & (alignment - 1)) != 0 || alignment > max_alignment || bytes > largest_block_ ||
      request.alignment - granule > largest_block_ - bytes) [[unlikely]] {
    refuse(bytes, alignment);
  }
  if (bytes == 0) return nullptr;
  if (!is_tracked_) [[likely]] {
    const LaunchLock lock{mutex_};
    if (Chunk* chunk = take_at_once(request, queue != nullptr ? queue->timeline().get() : nullptr)) {
      return hand_out(*chunk, bytes);
    }
  }
  return allocate_slowly(request, queue);
}

void Pool::refuse(std::size_t bytes, std::size_t alignment) const {
  if ((alignment != 0 && !std::has_single_bit(alignment)) || alignment > max_alignment) {
    fail(Errc::invalid_argument, "the alignment {} is not a power of two up to {}", alignment, max_alignment);
  }
  fail(Errc::out_of_memory, "{} bytes aligned to {} is more than the device allocates at once, {}; split it",
       bytes, std::max(alignment, granule), largest_block_);
}

/// Takes O(1), apart from making complete frees ready, which happens once for each.
[[gnu::always_inline]] inline Chunk* Pool::take_at_once(const Request& request, const Timeline* timeline) {
  Stash* const own = stash_of(timeline);
  if (Chunk* exact = own != nullptr ? own->bins.exact_fit(request) : nullptr) [[likely]] {
    heap_.take(*exact);
    return exact;
  }
  // Only ready chunks merge, so this comes before any is split.
  if (options_.reuse.when_complete) {
    for (const std::unique_ptr<Stash>& stash : stashes_) promote(*stash, every_finish, nullptr);
  }
  Chunk* found = own != nullptr ? own->bins.good_fit(request) : nullptr;
  if (found == nullptr) found = heap_.ready().good_fit(request);
  return found != nullptr ? &heap_.carve(*found, request) : nullptr;
}

[[gnu::always_inline]] inline void* Pool::hand_out(Chunk& chunk, std::size_t bytes) noexcept {
  chunk.state = Chunk::State::live;
  chunk.asked = bytes;
  if (chunk.block != nullptr) chunk.block->live_bytes.store(bytes, std::memory_order_release);
  stats_.used_bytes += bytes;
  stats_.peak_used_bytes = std::max(stats_.peak_used_bytes, stats_.used_bytes);
  if (pin_ == nullptr) pin_ = self_.lock();
  return reinterpret_cast<void*>(chunk.start);  // NOLINT(performance-no-int-to-ptr)
}

[[gnu::noinline]] void* Pool::allocate_slowly(const Request& request, Queue* queue) {
  if (drivers_are_gone()) throw exit_error();
  if (void* found = reuse(request, queue)) return found;
  const ReusePolicy policy = options().reuse;
  if (policy.when_complete) {
    catch_up(backend::at_once);
    promote_complete();
    if (void* found = reuse(request, queue)) return found;
  }
  if (void* found = policy.insert_waits && queue != nullptr ? reuse_by_waiting(request, *queue) : nullptr)
    return found;
  if (void* found = grow(request)) return found;

  const auto try_again = [&] {
    void* const found = reuse(request, queue);
    return found != nullptr ? found : grow(request);
  };
  const auto is_at_limit = [&] { return least_capacity(request) > limit_ - stats().reserved_bytes; };
  if (least_capacity(request) <= limit_) {
    catch_up(backend::forever);
    promote_complete();
    if (void* found = reuse(request, queue)) return found;
    trim(0, backend::forever);
    if (!is_at_limit()) AllPools::get().give_back_all();
    if (void* found = try_again()) return found;
  }
  if (is_at_limit()) {
    fail(Errc::out_of_memory,
         "{:?} has no room for {} bytes within its maximum size of {}; free some memory.{}", options_.name,
         request.bytes, options_.max_size, AllPools::get().describe());
  }
  fail(Errc::out_of_memory, "{} has no room for {} bytes in {:?}; free some memory.{}",
       device_.info().properties.name, request.bytes, options_.name, AllPools::get().describe());
}

/// Looks everywhere that `queue` may take from without waiting.
void* Pool::reuse(const Request& request, Queue* queue) {
  const Timeline* const own = queue != nullptr ? queue->timeline().get() : nullptr;
  const std::shared_ptr<const Clock> before = queue != nullptr ? queue->before() : nullptr;
  const auto is_usable = [&](const Chunk& chunk) {
    const Timeline* const timeline = chunk.stash->timeline.get();
    return timeline == own || (options_.reuse.when_complete && is_complete(chunk)) ||
           (options_.reuse.follow_events && before != nullptr && chunk.position <= before->on(timeline));
  };
  return claim(request, [&] { return search(request, std::ref(is_usable)); });
}

void* Pool::reuse_by_waiting(const Request& request, Queue& queue) {
  const Timeline* const own = queue.timeline().get();
  Clock needed;
  {
    const LaunchLock lock{mutex_};
    const Chunk* const first = search(request, [&](const Chunk& chunk) {
      return chunk.stash->timeline.get() == own || chunk.stash->timeline->is_released(chunk.position);
    });
    if (first == nullptr) return nullptr;
    for (const Chunk* chunk = first;; chunk = chunk->above) {
      if (chunk->stash != nullptr) needed.add({chunk->stash->timeline, chunk->position});
      if (chunk->ends_room_for(request, first->start)) break;
    }
  }
  for (const Point& point : needed) {
    if (!queue.follow(point)) return nullptr;
  }
  // Another thread may have taken them meanwhile.
  return claim(request, [&] {
    return search(request, [&](const Chunk& chunk) {
      const Timeline* const timeline = chunk.stash->timeline.get();
      return timeline == own || is_complete(chunk) || chunk.position <= needed.on(timeline);
    });
  });
}

/// The first of the free chunks to cut the request from. Within a stash, `usable` holds up to some age.
Chunk* Pool::search(const Request& request, const Usable& usable) const {
  if (!is_tracked_) {
    if (Chunk* ready = heap_.ready().any_fit(request)) return ready;
    for (const std::unique_ptr<Stash>& stash : stashes_) {
      if (Chunk* run = Heap::find_run(*stash, request, usable)) return run;
    }
    return nullptr;
  }
  // A region moves as a whole, so it serves only a request of about its size.
  const auto suits = [&](const Chunk& chunk) {
    return chunk.start % request.alignment == 0 && chunk.fits(request) && chunk.size / 2 < request.padded();
  };
  for (const std::unique_ptr<Stash>& stash : stashes_) {
    if (Chunk* exact = stash->bins.exact_fit(request); exact != nullptr && usable(*exact)) return exact;
    for (Chunk* chunk = stash->oldest; chunk != nullptr && usable(*chunk); chunk = chunk->newer) {
      if (suits(*chunk)) return chunk;
    }
  }
  Chunk* const ready = heap_.ready().good_fit(request);
  return ready != nullptr ? ready : heap_.ready().any_fit(request);
}

/// Allocates from what `choose`, which runs under the lock, gives. Null if it gives nothing.
void* Pool::claim(const Request& request, const std::function<Chunk*()>& choose) {
  for (;;) {
    Chunk* chunk = nullptr;
    Point freed_at;
    {
      const LaunchLock lock{mutex_};
      chunk = choose();
      if (chunk == nullptr) return nullptr;
      if (!is_tracked_) return hand_out(heap_.carve(*chunk, request), request.bytes);
      if (chunk->stash != nullptr) {
        freed_at = {chunk->stash->timeline, chunk->position};
        heap_.take(*chunk);
      } else {
        chunk = &heap_.carve(*chunk, request);
      }
      pin_ = self_.lock();
    }
    if (!make_coherent(*chunk, freed_at)) continue;
    const LaunchLock lock{mutex_};
    return hand_out(*chunk, request.bytes);
  }
}

/// Gives a chunk that has been set aside a region, or renews the one that it has. If that cannot be done, the
/// chunk is recycled.
bool Pool::make_coherent(Chunk& chunk, const Point& freed_at) {
  Coherence& coherence = device_.context().coherence();
  try {
    if (chunk.block == nullptr) {
      RegionPtr region =
          coherence.track(chunk.arena->slab->pointer_to(chunk.start), chunk.size, device_.service_queue());
      chunk.block = make_block(chunk, std::move(region));
      return true;
    }
    if (coherence.renew(*chunk.block->region, freed_at)) return true;
  } catch (...) {
    recycle_after(Clock{freed_at}, chunk);
    throw;
  }
  recycle_after(Clock{freed_at}, chunk);
  return false;
}

void Pool::reserve(std::size_t bytes) {
  for (std::size_t left = bytes; left != 0;) {
    const std::size_t capacity = align_up(std::min(left, largest_block_), granule);
    std::shared_ptr<Slab> slab = make_slab(capacity);
    if (slab == nullptr) {
      AllPools::get().give_back_all();
      slab = make_slab(capacity);
    }
    if (slab == nullptr) {
      fail(Errc::out_of_memory, "{} has no room for an initial reserve of {} bytes; free some memory.{}",
           device_.info().properties.name, bytes, AllPools::get().describe());
    }
    const LaunchLock lock{mutex_};
    add_slab(slab);
    left -= std::min(left, capacity);
  }
}

/// Null if the driver or the pool's limit has no room.
void* Pool::grow(const Request& request) {
  const std::size_t least = least_capacity(request);
  // Unused slabs are too small for a large block, and would pile up under requests that keep growing.
  if (least > fast_growth_limit / 2) release_unused(options_.initial_reserve);

  for (;;) {
    const std::size_t reserved = stats().reserved_bytes;
    const std::size_t room = std::min(limit_ - reserved, largest_block_);
    if (least > room) return nullptr;
    const std::size_t preferred = std::clamp(next_capacity(reserved), least, room);
    std::shared_ptr<Slab> slab = make_slab(preferred);
    if (slab == nullptr && preferred != least) slab = make_slab(least);
    if (slab == nullptr) return nullptr;

    // It is added and carved under one lock, so that no other thread takes it first. Another may have grown
    // the pool to its limit meanwhile, and then its slab may serve.
    void* const found = claim(request, [&] {
      return slab->capacity() <= limit_ - heap_.reserved() ? &add_slab(slab) : heap_.ready().any_fit(request);
    });
    if (found != nullptr) return found;
  }
}

/// Null if the driver has no room.
std::shared_ptr<Slab> Pool::make_slab(std::size_t capacity) {
  try {
    return std::make_shared<Slab>(*this, capacity);
  } catch (const Error& error) {
    if (error.code() != Errc::out_of_memory) throw;
    return nullptr;
  }
}

Chunk& Pool::add_slab(const std::shared_ptr<Slab>& slab) {
  Chunk& whole = heap_.add_slab(slab->start(), slab->capacity(), slab);
  stats_.peak_reserved_bytes = std::max(stats_.peak_reserved_bytes, heap_.reserved());
  return whole;
}

}  // namespace capstan::core
