#include "core/pool/slab.hpp"

#include "core/address_map.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/log.hpp"
#include "core/pool/pool.hpp"

#include <algorithm>

namespace capstan::core {

Slab::Slab(Pool& pool, std::size_t capacity)
    : device_{pool.device()}, capacity_{capacity}, kind_{pool.kind()} {
  const std::size_t size = capacity + overhead;
  RankCheck::expect_none_held();
  const bool stays_on_host = kind_ == MemoryKind::shared && device_.info().quirks.shared_in_host_memory;
  memory_ = device_.context().driver().allocate(device_.hardware().driver(), size,
                                                stays_on_host ? MemoryKind::host : kind_);
  log().debug("took a slab of {} bytes at {}", size, memory_->base());
  AddressMap::get().add(address_of(base()), size, pool);
  device_.context().residency().add(base(), device_, kind_);
}

void Slab::lend_to(const Device& user) {
  if (kind_ != MemoryKind::device || &user.hardware().root() == &device_.hardware().root()) return;
  const Lock lock{mutex_};
  if (std::ranges::count(borrowers_, &user) != 0) return;
  memory_->lend_to(user.hardware().driver());
  borrowers_.push_back(&user);
}

Slab::~Slab() {
  log().debug("returning the slab of {} bytes at {}", capacity_ + overhead, memory_->base());
  Context& context = device_.context();
  context.residency().remove(base());
  AddressMap::get().remove(address_of(base()));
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
