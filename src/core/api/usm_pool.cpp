#include "core/api/access.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/pool.hpp"
#include "core/queue.hpp"

#include <capstan/usm_pool.hpp>

namespace capstan {
namespace {

const core::Queue& queue_for(const core::Pool& pool, const Queue& queue) {
  const core::Queue& found = *unwrap(queue);
  if (&found.device()->context() != &pool.device().context()) {
    core::fail(Errc::invalid_argument, "the queue belongs to another context; use one of the pool's device");
  }
  return found;
}

}  // namespace

USMPool::USMPool(const Device& device, const PoolOptions& options)
    : Handle{named("USMPool", [&] { return core::Pool::make(unwrap(device), options); })} {}

Device USMPool::device() const { return wrap<Device>(unwrap(*this)->device().share()); }

MemoryKind USMPool::kind() const { return unwrap(*this)->options().kind; }

PoolStats USMPool::stats() const { return unwrap(*this)->stats(); }

void* USMPool::allocate_bytes(std::size_t bytes, std::size_t alignment) const {
  return named("USMPool::allocate", [&] { return unwrap(*this)->allocate(bytes, alignment); });
}

// A block is reused only once its last use is known to be complete, so it is good at any point of any queue.
void* USMPool::allocate_bytes(std::size_t bytes, const Queue& queue, std::size_t alignment) const {
  named("USMPool::allocate", [&] { queue_for(*unwrap(*this), queue); });
  return allocate_bytes(bytes, alignment);
}

void USMPool::free(void* pointer) const {
  named("USMPool::free", [&] { core::Pool::free(pointer, unwrap(*this).get()); });
}

void USMPool::free(void* pointer, const Queue& queue) const {
  named("USMPool::free", [&] {
    const core::Pool& pool = *unwrap(*this);
    core::Pool::free(pointer, &pool, queue_for(pool, queue).submitted());
  });
}

void USMPool::trim(std::size_t keep_bytes) const {
  core::Pool& pool = *unwrap(*this);
  pool.device().context().reclaimer().poll();
  pool.trim(keep_bytes);
  pool.device().context().reclaimer().sweep();
}

}  // namespace capstan
