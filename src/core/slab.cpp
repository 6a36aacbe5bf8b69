#include "core/slab.hpp"

#include "core/address_map.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/log.hpp"

#include <algorithm>

namespace capstan::core {

Slab::Slab(Device& device, std::size_t size, MemoryKind kind) : device_{device}, size_{size}, kind_{kind} {
  RankCheck::expect_none_held();
  const bool stays_on_host = kind == MemoryKind::shared && device.info().quirks.shared_in_host_memory;
  memory_ = device.context().driver().allocate(device.hardware().driver(), size,
                                               stays_on_host ? MemoryKind::host : kind);
  log().debug("took a slab of {} bytes at {}", size, memory_->base());
  AddressMap::get().add_slab(start(), size);
  device.context().residency().add(base(), device, kind);
}

void Slab::lend_to(const Device& user) {
  if (kind_ != MemoryKind::device || &user.hardware().root() == &device_.hardware().root()) return;
  const Lock lock{mutex_};
  if (std::ranges::count(borrowers_, &user) != 0) return;
  memory_->lend_to(user.hardware().driver());
  borrowers_.push_back(&user);
}

Slab::~Slab() {
  log().debug("returning the slab of {} bytes at {}", size_, memory_->base());
  Context& context = device_.context();
  context.residency().remove(base());
  AddressMap::get().remove_slab(start());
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
