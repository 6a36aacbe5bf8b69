#include "backends/opencl/queue.hpp"

#include "backends/copy_in_parts.hpp"
#include "backends/opencl/event.hpp"
#include "backends/opencl/kernel.hpp"
#include "backends/opencl/loss.hpp"
#include "backends/opencl/memory.hpp"

#include <capstan/detail/recycling.hpp>

#include <array>
#include <limits>

namespace capstan::backend::opencl {
namespace {

constexpr cl_bool non_blocking = CL_FALSE;

OwnedQueue create_queue(cl_context context, const Device& device, const QueueOptions& options) {
  std::vector<cl_queue_properties> properties;
  if (options.profiling) properties = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  if (options.priority != Priority::normal && device.info().capabilities.queue_priority) {
    properties.push_back(CL_QUEUE_PRIORITY_KHR);
    properties.push_back(options.priority == Priority::high ? CL_QUEUE_PRIORITY_HIGH_KHR
                                                            : CL_QUEUE_PRIORITY_LOW_KHR);
  }
  properties.push_back(0);
  return OwnedQueue{api.clCreateCommandQueueWithProperties.create(context, device.id(), properties.data())};
}

const std::size_t* values_or_null(const Range& range) {
  return range.dimensions() != 0 ? range.begin() : nullptr;
}

/// Whether one rectangular copy takes a side. Drivers keep pitches in 32 bits.
bool fits_rectangle(const RegionCopy& region, Pitch pitch) {
  constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
  if (pitch.row > most / region.rows) return false;
  return region.slices == 1 ||
         (pitch.slice >= pitch.row * region.rows && pitch.slice % pitch.row == 0 && pitch.slice <= most);
}

/// The first use makes the buffer, which is how a lost device may show.
cl_mem buffer_for(cl_command_queue queue, Memory& memory, bool is_second = false) {
  try {
    return memory.buffer(is_second);
  } catch (const Error& error) {
    fail_on(queue, error);
  }
}

/// One side of a copy, as a place in a buffer, or with none as the host's.
struct Side {
  Side(cl_command_queue queue, const RegionCopy& region, backend::Memory* memory, const std::byte* address,
       Pitch given, bool is_second)
      : pitch{given.row, region.slices > 1 ? given.slice : 0} {
    if (memory == nullptr) return;
    auto& ours = static_cast<Memory&>(*memory);
    buffer = buffer_for(queue, ours, is_second);
    origin[0] = ours.offset_of(address);
  }

  Pitch pitch;
  cl_mem buffer = nullptr;
  std::array<std::size_t, 3> origin{};
};

}  // namespace

Queue::Queue(cl_context context, const Device& device, const QueueOptions& options)
    : Queue{device, create_queue(context, device, options), /*is_out_of_order=*/false, options.profiling} {}

Queue::Queue(const Device& device, OwnedQueue handle, bool is_out_of_order, bool is_profiling)
    : device_{device},
      handle_{std::move(handle)},
      can_migrate_{device.can_migrate()},
      is_out_of_order_{is_out_of_order},
      is_profiling_{is_profiling} {}

template <class Function, class... Arguments>
[[gnu::always_inline]] inline void Queue::enqueue(const Entry<Function>& entry, const Sync& sync,
                                                  Arguments... arguments) {
  if (is_out_of_order_) [[unlikely]]
    call_on(handle_.get(), api.clEnqueueBarrierWithWaitList, 0U, nullptr, nullptr);
  wait_list_.clear();
  for (const EventPtr& event : sync.after) {
    wait_list_.push_back(static_cast<Event&>(*event).handle_for(handle_.get()));
  }
  cl_event made = nullptr;
  call_on(handle_.get(), entry, arguments..., static_cast<cl_uint>(wait_list_.size()),
          wait_list_.empty() ? nullptr : wait_list_.data(), sync.signal != nullptr ? &made : nullptr);
  if (sync.signal != nullptr) *sync.signal = detail::make_recycled<Event>(OwnedEvent{made}, handle_);
}

void Queue::launch(backend::Kernel& kernel, const Sync& sync) {
  const auto& ours = static_cast<Kernel&>(kernel);
  const Geometry& geometry = ours.geometry();
  enqueue(api.clEnqueueNDRangeKernel, sync, ours.handle(), geometry.global.dimensions(),
          values_or_null(geometry.offset), geometry.global.begin(), values_or_null(geometry.local));
}

void Queue::copy(void* destination, const void* source, std::size_t bytes, const Sync& sync) {
  const UsmApi* usm = device_.usm();
  enqueue(usm != nullptr ? usm->clEnqueueMemcpyINTEL : api.clEnqueueSVMMemcpy, sync, non_blocking,
          destination, source, bytes);
}

// Neither SVM nor USM has a rectangular copy, so it goes through buffers over the allocations. The USM
// extension does not promise that those are the same bytes, which on a CPU they are. There, USM that was not
// imported also serves as the host side.
void Queue::copy_region(const RegionCopy& region, const Sync& sync) {
  const auto has_buffer = [](backend::Memory* side) {
    return side == nullptr || dynamic_cast<Memory*>(side) != nullptr;
  };
  const bool uses_buffers = (device_.usm() == nullptr || device_.info().properties.type == DeviceType::cpu) &&
                            has_buffer(region.destination_memory) && has_buffer(region.source_memory);
  const auto fits = [&](const RegionCopy& part) {
    return uses_buffers && fits_rectangle(part, part.destination_pitch) &&
           fits_rectangle(part, part.source_pitch);
  };
  copy_in_parts(
      region, sync, [&](const RegionCopy& part) { return part.is_row() || fits(part); },
      [&](const RegionCopy& part, const Sync& share) {
        const bool has_host_side = part.destination_memory == nullptr || part.source_memory == nullptr;
        uses_buffers && (has_host_side || !part.is_row())
            ? copy_buffers(part, share)
            : copy(part.destination, part.source, part.width, share);
      });
}

// Unlike an SVM copy, these take a mapped address for the host's bytes.
void Queue::copy_buffers(const RegionCopy& region, const Sync& sync) {
  const Side to{
      handle_.get(), region, region.destination_memory, region.destination, region.destination_pitch, false};
  const Side from{handle_.get(),        region,
                  region.source_memory, region.source,
                  region.source_pitch,  region.source_memory == region.destination_memory};
  const std::array extent{region.width, region.rows, region.slices};
  if (from.buffer == nullptr && region.is_row()) {
    enqueue(api.clEnqueueWriteBuffer, sync, to.buffer, non_blocking, to.origin[0], region.width,
            region.source);
  } else if (to.buffer == nullptr && region.is_row()) {
    enqueue(api.clEnqueueReadBuffer, sync, from.buffer, non_blocking, from.origin[0], region.width,
            region.destination);
  } else if (from.buffer == nullptr) {
    enqueue(api.clEnqueueWriteBufferRect, sync, to.buffer, non_blocking, to.origin.data(), from.origin.data(),
            extent.data(), to.pitch.row, to.pitch.slice, from.pitch.row, from.pitch.slice, region.source);
  } else if (to.buffer == nullptr) {
    enqueue(api.clEnqueueReadBufferRect, sync, from.buffer, non_blocking, from.origin.data(),
            to.origin.data(), extent.data(), from.pitch.row, from.pitch.slice, to.pitch.row, to.pitch.slice,
            region.destination);
  } else {
    enqueue(api.clEnqueueCopyBufferRect, sync, from.buffer, to.buffer, from.origin.data(), to.origin.data(),
            extent.data(), from.pitch.row, from.pitch.slice, to.pitch.row, to.pitch.slice);
  }
}

void Queue::fill(const Fill& fill, const Sync& sync) {
  const UsmApi* usm = device_.usm();
  if (fill.memory != nullptr && usm == nullptr) {
    auto& memory = static_cast<Memory&>(*fill.memory);
    return enqueue(api.clEnqueueFillBuffer, sync, buffer_for(handle_.get(), memory), fill.pattern.data(),
                   fill.pattern.size(), memory.offset_of(fill.destination), fill.bytes);
  }
  enqueue(usm != nullptr ? usm->clEnqueueMemFillINTEL : api.clEnqueueSVMMemFill, sync, fill.destination,
          fill.pattern.data(), fill.pattern.size(), fill.bytes);
}

// USM is given as the host's side, which Intel's drivers and PoCL recognise. SVM needs the buffer over its
// bytes.
void Queue::copy_image(const ImageCopy& copy, const Sync& sync) {
  constexpr std::size_t packed = 0;
  auto* const image = static_cast<cl_mem>(copy.image);
  const std::size_t* const origin = copy.origin.data();
  const std::size_t* const extent = copy.extent.data();
  if (copy.memory == nullptr) {
    return copy.is_to_image ? enqueue(api.clEnqueueWriteImage, sync, image, non_blocking, origin, extent,
                                      packed, packed, copy.packed)
                            : enqueue(api.clEnqueueReadImage, sync, image, non_blocking, origin, extent,
                                      packed, packed, copy.packed);
  }
  auto& memory = static_cast<Memory&>(*copy.memory);
  cl_mem buffer = buffer_for(handle_.get(), memory);
  const std::size_t offset = memory.offset_of(copy.packed);
  copy.is_to_image ? enqueue(api.clEnqueueCopyBufferToImage, sync, buffer, image, offset, origin, extent)
                   : enqueue(api.clEnqueueCopyImageToBuffer, sync, image, buffer, origin, extent, offset);
}

void Queue::prefetch(const void* pointer, std::size_t bytes, const Sync& sync) {
  constexpr cl_mem_migration_flags to_device = 0;
  try {
    const UsmApi* usm = device_.usm();
    if (can_migrate_ && usm != nullptr)
      return enqueue(usm->clEnqueueMigrateMemINTEL, sync, pointer, bytes, to_device);
    if (can_migrate_) return enqueue(api.clEnqueueSVMMigrateMem, sync, 1U, &pointer, &bytes, to_device);
  } catch (const Error& error) {
    // USM has no flag for "to the device", and Intel's CPU driver refuses a call without one.
    if (error.driver_code() != CL_INVALID_VALUE) throw;
    can_migrate_ = false;
  }
  marker(sync);
}

void Queue::map(void* pointer, std::size_t bytes, bool discard, const Sync& sync) {
  const cl_map_flags flags = discard ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ | CL_MAP_WRITE;
  enqueue(api.clEnqueueSVMMap, sync, non_blocking, flags, pointer, bytes);
}

void Queue::unmap(void* pointer, const Sync& sync) { enqueue(api.clEnqueueSVMUnmap, sync, pointer); }

void Queue::marker(const Sync& sync) {
  const auto& entry = is_out_of_order_ ? api.clEnqueueBarrierWithWaitList : api.clEnqueueMarkerWithWaitList;
  if (!is_profiling_ || sync.after.empty() || sync.signal == nullptr) return enqueue(entry, sync);
  // NVIDIA 580 may give a marker that has a wait list no times.
  enqueue(entry, {.after = sync.after});
  enqueue(entry, {.signal = sync.signal});
}

void Queue::flush() { call_on(handle_.get(), api.clFlush); }

}  // namespace capstan::backend::opencl
