#include "core/fill.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/filler.hpp"
#include "core/memory_range.hpp"
#include "core/pool/pool.hpp"
#include "core/pool/slab.hpp"
#include "core/region_kernel.hpp"
#include "core/region_layout.hpp"

#include <algorithm>
#include <memory>

namespace capstan::core {
namespace {

void check_pattern(std::span<const std::byte> pattern, std::size_t bytes) {
  if (pattern.empty()) fail(Errc::invalid_argument, "the pattern is empty; give at least one byte");
  if (bytes % pattern.size() != 0) {
    fail(Errc::invalid_argument, "{} bytes is not a multiple of the pattern's {}", bytes, pattern.size());
  }
}

/// Calls `after` whether or not `submit` throws, since some of the command may have been enqueued by then.
template <class Submit, class After>
void submit_and_then(const Submit& submit, const After& after) {
  try {
    submit();
  } catch (...) {
    after();
    throw;
  }
  after();
}

void submit_fill(Queue& queue, const Command& command, const Block& block, const std::shared_ptr<void>& seed,
                 const Ties& ties) {
  submit_and_then([&] { queue.submit_reaching(command, block, ties); },
                  [&] {
                    if (seed != nullptr)
                      queue.device()->context().reclaimer().keep(Clock{queue.submitted()}, seed);
                  });
}

}  // namespace

void fill(Queue& queue, void* destination, std::span<const std::byte> pattern, std::size_t bytes,
          const Ties& ties) {
  check_pattern(pattern, bytes);
  if (bytes == 0) return queue.mark(ties);
  const BlockPtr block = block_on_device(*queue.device(), destination, bytes, "the destination");
  Filler filler{*queue.device(), *block, destination, pattern, bytes};
  const std::shared_ptr<void> seed = filler.seed();
  const bool is_single = filler.is_single();
  const PlainCommand command{[kept = std::move(filler)](backend::Queue& driver, const backend::Sync& sync,
                                                        const Point&) { kept.issue(driver, sync); },
                             {ActivityKind::fill, "fill", bytes},
                             is_single};
  submit_fill(queue, command, *block, seed, ties);
}

// No driver fills a region, so a packed one is filled and copied.
void fill_region(Queue& queue, void* destination, Pitch pitch, std::span<const std::byte> pattern,
                 const Range& extent, const Ties& ties) {
  if (extent.dimensions() == 0) fail(Errc::invalid_argument, "the extent is not given; give 1 to 3 sizes");
  if (std::ranges::count(extent, 0U) != 0) return fill(queue, destination, pattern, 0, ties);
  const RegionLayout layout{extent, pitch, "the destination"};
  if (layout.is_contiguous()) return fill(queue, destination, pattern, layout.span(), ties);
  const std::size_t bytes = layout.width() * layout.rows() * layout.slices();
  check_pattern(pattern, bytes);
  const BlockPtr block = block_on_device(*queue.device(), destination, layout.span(), "the destination");

  const std::shared_ptr<Pool> pool = queue.device()->default_pool(MemoryKind::device);
  void* const packed = pool->allocate(bytes, 0, &queue);
  submit_and_then(
      [&] {
        const BlockPtr source = block_on_device(*queue.device(), packed, bytes, "the temporary");
        const backend::RegionCopy region{static_cast<std::byte*>(destination),
                                         layout.pitch(),
                                         static_cast<const std::byte*>(packed),
                                         {layout.width(), layout.width() * layout.rows()},
                                         layout.width(),
                                         layout.rows(),
                                         layout.slices(),
                                         &block->slab->driver(),
                                         &source->slab->driver()};
        const Filler filler{*queue.device(), *source, packed, pattern, bytes};
        RegionKernel* const kernel = RegionKernel::for_copy(*queue.device(), block.get(), source.get());
        const PlainCommand command{
            [filler, region, kernel](backend::Queue& driver, const backend::Sync& sync, const Point&) {
              filler.issue(driver, sync.part(true, false));
              issue_copy(driver, region, kernel, sync.part(false, true));
            },
            {ActivityKind::fill, "fill", bytes},
            /*single=*/false};
        submit_fill(queue, command, *block, filler.seed(), ties);
      },
      [&] { pool->free(packed, queue); });
}

}  // namespace capstan::core
