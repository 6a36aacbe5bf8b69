#include "core/transfers.hpp"

#include "core/context.hpp"
#include "core/copy.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/memory_range.hpp"
#include "core/region_layout.hpp"
#include "core/relay.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

namespace capstan::core {
namespace {

using backend::Sync;

/// The part of a fill that is copied from the host when the driver cannot do it.
constexpr std::size_t fill_seed_bytes = std::size_t{64} << 10U;

void submit_copy(Queue& queue, const Copy& copy, const Ties& ties) {
  copy.is_direct_on(*queue.device()) ? copy.submit(queue, ties) : relay_copy(queue, copy, ties);
}

[[noreturn]] void refuse_overlap(const void* destination, const void* source) {
  fail(Errc::invalid_argument, "the destination {} overlaps the source {}; copy through a temporary",
       destination, source);
}

/// Halves the pattern for as long as its halves are equal and the driver cannot take it.
std::optional<std::span<const std::byte>> pattern_for_driver(std::span<const std::byte> pattern,
                                                             const void* destination, std::size_t largest) {
  if (std::ranges::count(pattern, pattern.front()) == std::ssize(pattern) &&
      !std::has_single_bit(pattern.size())) {
    return pattern.first(1);
  }
  if (!std::has_single_bit(pattern.size())) return std::nullopt;
  while (pattern.size() > largest || address_of(destination) % pattern.size() != 0) {
    const std::size_t half = pattern.size() / 2;
    if (!std::ranges::equal(pattern.first(half), pattern.last(half))) return std::nullopt;
    pattern = pattern.first(half);
  }
  return pattern;
}

/// Copies some repeats of the pattern from the host, and then doubles the filled part until it is all.
void fill_by_copies(Queue& queue, const Block& block, std::byte* destination,
                    std::span<const std::byte> pattern, std::size_t bytes, const Ties& ties) {
  const auto seed = std::make_shared<std::vector<std::byte>>();
  do {
    seed->insert(seed->end(), pattern.begin(), pattern.end());
  } while (seed->size() < std::min(bytes, fill_seed_bytes));

  const PlainCommand command{
      [=](backend::Queue& driver, const Sync& sync, const Point&) {
        driver.copy(destination, seed->data(), seed->size(), sync.part(true, seed->size() == bytes));
        for (std::size_t done = seed->size(); done < bytes; done *= 2) {
          const std::size_t more = std::min(done, bytes - done);
          driver.copy(destination + done, destination, more, sync.part(false, done + more == bytes));
        }
      },
      {ActivityKind::fill, "fill", bytes},
      /*single=*/false};
  // The first copy may have been enqueued even if the submission throws.
  const auto keep_seed = [&] { queue.device()->context().reclaimer().keep(Clock{queue.submitted()}, seed); };
  try {
    queue.submit_reaching(command, {&block}, ties);
  } catch (...) {
    keep_seed();
    throw;
  }
  keep_seed();
}

}  // namespace

void copy(Queue& queue, void* destination, const void* source, std::size_t bytes, const Ties& ties) {
  if (bytes == 0) return queue.mark(ties);
  const BlockPtr to = block_or_host(destination, bytes, "the destination");
  const BlockPtr from = block_or_host(source, bytes, "the source");
  if (address_of(destination) < address_of(source) + bytes &&
      address_of(source) < address_of(destination) + bytes) {
    refuse_overlap(destination, source);
  }
  const backend::RegionCopy row{
      static_cast<std::byte*>(destination), {}, static_cast<const std::byte*>(source), {}, bytes, 1, 1};
  submit_copy(queue, {row, to, from}, ties);
}

void copy_region(Queue& queue, void* destination, Pitch destination_pitch, const void* source,
                 Pitch source_pitch, const Range& extent, const Ties& ties) {
  if (extent.dimensions() == 0) fail(Errc::invalid_argument, "the extent is not given; give 1 to 3 sizes");
  if (std::ranges::count(extent, 0U) != 0) return queue.mark(ties);
  const RegionLayout to_layout{extent, destination_pitch, "the destination"};
  const RegionLayout from_layout{extent, source_pitch, "the source"};
  if (to_layout.is_contiguous() && from_layout.is_contiguous()) {
    return copy(queue, destination, source, to_layout.span(), ties);
  }

  const BlockPtr to = block_or_host(destination, to_layout.span(), "the destination");
  const BlockPtr from = block_or_host(source, from_layout.span(), "the source");
  if (overlap(address_of(destination), to_layout, address_of(source), from_layout))
    refuse_overlap(destination, source);
  const backend::RegionCopy region{static_cast<std::byte*>(destination),
                                   to_layout.pitch(),
                                   static_cast<const std::byte*>(source),
                                   from_layout.pitch(),
                                   to_layout.width(),
                                   to_layout.rows(),
                                   to_layout.slices()};
  submit_copy(queue, {region, to, from}, ties);
}

void fill(Queue& queue, void* destination, std::span<const std::byte> pattern, std::size_t bytes,
          const Ties& ties) {
  if (pattern.empty()) fail(Errc::invalid_argument, "the pattern is empty; give at least one byte");
  if (bytes % pattern.size() != 0) {
    fail(Errc::invalid_argument, "{} bytes is not a multiple of the pattern's {}", bytes, pattern.size());
  }
  if (bytes == 0) return queue.mark(ties);
  const BlockPtr block = block_on_device(*queue.device(), destination, bytes, "the destination");
  const auto simple = pattern_for_driver(pattern, destination, queue.device()->info().max_fill_pattern);
  if (!simple)
    return fill_by_copies(queue, *block, static_cast<std::byte*>(destination), pattern, bytes, ties);

  const PlainCommand command{[=, kept = std::vector(simple->begin(), simple->end())](
                                 backend::Queue& driver, const Sync& sync, const Point&) {
                               driver.fill(destination, kept, bytes, sync);
                             },
                             {ActivityKind::fill, "fill", bytes}};
  queue.submit_reaching(command, {block.get()}, ties);
}

void prefetch(Queue& queue, const void* pointer, std::size_t bytes, const Ties& ties) {
  if (bytes == 0) return queue.mark(ties);
  const BlockPtr block = block_on_device(*queue.device(), pointer, bytes, "the pointer");
  const bool moves = block->kind == MemoryKind::shared && !block->device->info().quirks.shared_in_host_memory;
  const PlainCommand command{[=](backend::Queue& driver, const Sync& sync, const Point&) {
                               moves ? driver.prefetch(pointer, bytes, sync) : driver.marker(sync);
                             },
                             {ActivityKind::prefetch, "prefetch", bytes}};
  queue.submit_reaching(command, {block.get()}, ties);
}

}  // namespace capstan::core
