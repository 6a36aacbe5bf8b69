#include "backends/level_zero/memory.hpp"

#include "backends/level_zero/device.hpp"
#include "backends/teardown.hpp"

namespace capstan::backend::level_zero {

Memory::Memory(ze_context_handle_t context, ze_device_handle_t device, std::size_t bytes, MemoryKind kind)
    : context_{context}, bytes_{bytes} {
  constexpr std::size_t any_alignment = 0;  // The core aligns within the allocation.
  const auto on_device = blank<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  const auto on_host = blank<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  switch (kind) {
    case MemoryKind::device:
      api.zeMemAllocDevice(context, &on_device, bytes, any_alignment, device, &base_);
      break;
    case MemoryKind::host:
      api.zeMemAllocHost(context, &on_host, bytes, any_alignment, &base_);
      break;
    case MemoryKind::shared:
      api.zeMemAllocShared(context, &on_device, &on_host, bytes, any_alignment, device, &base_);
      break;
  }
}

void Memory::lend_to(backend::Device& peer) {
  api.zeContextMakeMemoryResident(context_, static_cast<Device&>(peer).handle(), base_, bytes_);
}

Memory::~Memory() {
  if (!is_borrowed_ && !exiting.load(std::memory_order_relaxed)) api.zeMemFree.function(context_, base_);
}

}  // namespace capstan::backend::level_zero
