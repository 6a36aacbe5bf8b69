#include "core/pool/slab.hpp"

#include "core/address_map.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/log.hpp"
#include "core/pool/pool.hpp"
#include "core/process_exit.hpp"

#include <algorithm>

namespace capstan::core {

namespace {

std::unique_ptr<backend::Memory> take_from_driver(Device& device, std::size_t size, MemoryKind kind) {
  RankCheck::expect_none_held();
  if (kind == MemoryKind::shared && device.info().quirks.shared_in_host_memory) kind = MemoryKind::host;
  return device.context().driver().allocate(device.hardware().driver(), size, kind);
}

}  // namespace

Slab::Slab(Pool& pool, std::size_t capacity)
    : Slab{pool.device(), take_from_driver(pool.device(), capacity + overhead, pool.kind()),
           capacity + overhead, pool.kind()} {
  publish(pool);
}

Slab::Slab(Device& device, std::unique_ptr<backend::Memory> memory, std::size_t size, MemoryKind kind)
    : device_{device}, size_{size}, kind_{kind}, memory_{std::move(memory)} {}

void Slab::publish(BlockSource& source) {
  log().debug("took a slab of {} bytes at {}", size_, memory_->native());
  AddressMap::get().add(address_of(base()), size_, source);
  source_ = &source;
  device_.context().residency().add(*this);
}

void Slab::lend_to(const Device& user) {
  if (kind_ != MemoryKind::device || &user.hardware().root() == &device_.hardware().root()) return;
  const Lock lock{mutex_};
  if (std::ranges::count(borrowers_, &user) != 0) return;
  if (drivers_are_gone()) throw exit_error();
  memory_->lend_to(user.hardware().driver());
  borrowers_.push_back(&user);
}

Slab::~Slab() {
  if (source_ == nullptr) return;
  log().debug("returning the slab of {} bytes at {}", size_, memory_->native());
  Context& context = device_.context();
  context.residency().remove(*this);
  AddressMap::get().remove(address_of(base()), *source_);
  Clock launches = context.declared();
  if (launches.pending() == nullptr) return;
  // NVIDIA's driver frees only once running kernels have ended, so a submission's poll must not be the one to
  // free.
  Reclaimer& reclaimer = context.reclaimer();
  reclaimer.defer(std::move(launches), [&reclaimer, memory = std::move(memory_)]() mutable {
    reclaimer.defer_to_sweep([kept = std::move(memory)] {});
  });
}

}  // namespace capstan::core
