#include "core/fill.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/memory_range.hpp"
#include "core/pool/pool.hpp"
#include "core/region_layout.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

namespace capstan::core {
namespace {

/// The part of a fill that is copied from the host when the driver cannot do it.
constexpr std::size_t fill_seed_bytes = std::size_t{64} << 10U;

void check_pattern(std::span<const std::byte> pattern, std::size_t bytes) {
  if (pattern.empty()) fail(Errc::invalid_argument, "the pattern is empty; give at least one byte");
  if (bytes % pattern.size() != 0) {
    fail(Errc::invalid_argument, "{} bytes is not a multiple of the pattern's {}", bytes, pattern.size());
  }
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

/// The driver calls that repeat a pattern over a range: its own fill, or else a copy of some repeats from the
/// host, and copies that double the filled part until it is all.
class Filler {
 public:
  Filler(const Device& device, void* destination, std::span<const std::byte> pattern, std::size_t bytes)
      : destination_{static_cast<std::byte*>(destination)}, bytes_{bytes} {
    if (const auto simple = pattern_for_driver(pattern, destination, device.info().max_fill_pattern)) {
      pattern_.assign(simple->begin(), simple->end());
      return;
    }
    seed_ = std::make_shared<std::vector<std::byte>>();
    do {
      seed_->insert(seed_->end(), pattern.begin(), pattern.end());
    } while (seed_->size() < std::min(bytes, fill_seed_bytes));
  }

  [[nodiscard]] bool is_single() const noexcept { return seed_ == nullptr; }

  /// What the driver reads until the command is complete, if anything.
  [[nodiscard]] std::shared_ptr<void> seed() const noexcept { return seed_; }

  void issue(backend::Queue& driver, const backend::Sync& sync) const {
    if (is_single()) return driver.fill(destination_, pattern_, bytes_, sync);
    driver.copy(destination_, seed_->data(), seed_->size(), sync.part(true, seed_->size() == bytes_));
    for (std::size_t done = seed_->size(); done < bytes_; done *= 2) {
      const std::size_t more = std::min(done, bytes_ - done);
      driver.copy(destination_ + done, destination_, more, sync.part(false, done + more == bytes_));
    }
  }

 private:
  std::byte* destination_;
  std::size_t bytes_;
  std::vector<std::byte> pattern_;
  std::shared_ptr<std::vector<std::byte>> seed_;
};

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
  submit_and_then([&] { queue.submit_reaching(command, {&block}, ties); },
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
  Filler filler{*queue.device(), destination, pattern, bytes};
  const std::shared_ptr<void> seed = filler.seed();
  const PlainCommand command{[kept = std::move(filler)](backend::Queue& driver, const backend::Sync& sync,
                                                        const Point&) { kept.issue(driver, sync); },
                             {ActivityKind::fill, "fill", bytes},
                             /*single=*/seed == nullptr};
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
  const backend::RegionCopy region{static_cast<std::byte*>(destination),
                                   layout.pitch(),
                                   static_cast<const std::byte*>(packed),
                                   {layout.width(), layout.width() * layout.rows()},
                                   layout.width(),
                                   layout.rows(),
                                   layout.slices()};
  submit_and_then(
      [&] {
        const Filler filler{*queue.device(), packed, pattern, bytes};
        const PlainCommand command{
            [filler, region](backend::Queue& driver, const backend::Sync& sync, const Point&) {
              filler.issue(driver, sync.part(true, false));
              driver.copy_region(region, sync.part(false, true));
            },
            {ActivityKind::fill, "fill", bytes},
            /*single=*/false};
        submit_fill(queue, command, *block, filler.seed(), ties);
      },
      [&] { pool->free(packed, queue); });
}

}  // namespace capstan::core
