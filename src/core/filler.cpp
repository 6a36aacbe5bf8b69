#include "core/filler.hpp"

#include "core/address.hpp"
#include "core/device.hpp"

#include <algorithm>
#include <bit>

namespace capstan::core {
namespace {

/// The part of a fill that is copied from the host when the driver cannot do it.
constexpr std::size_t fill_seed_bytes = std::size_t{64} << 10U;

/// Below this, the width of a pattern does not show in the time.
constexpr std::size_t worth_widening = std::size_t{16} << 10U;

/// The sizes from which a better way pays for the further calls that it may take, and on a GPU for building a
/// kernel.
constexpr std::size_t large_on_a_cpu = std::size_t{256} << 10U;
constexpr std::size_t large_elsewhere = std::size_t{16} << 20U;

/// The shortest part of the pattern that halving gives and whose repeats make it up.
std::span<const std::byte> shortest_period(std::span<const std::byte> pattern) {
  if (std::ranges::count(pattern, pattern.front()) == std::ssize(pattern)) return pattern.first(1);
  while (pattern.size() % 2 == 0 &&
         std::ranges::equal(pattern.first(pattern.size() / 2), pattern.last(pattern.size() / 2)))
    pattern = pattern.first(pattern.size() / 2);
  return pattern;
}

}  // namespace

Filler::Filler(Device& device, void* destination, std::span<const std::byte> pattern, std::size_t bytes)
    : destination_{static_cast<std::byte*>(destination)}, bytes_{bytes} {
  pattern = shortest_period(pattern);
  period_ = pattern.size();
  if (std::has_single_bit(period_) && period_ <= device.info().max_fill_pattern &&
      address_of(destination) % period_ == 0) {
    pattern_.assign(pattern.begin(), pattern.end());
    choose_middle(device);
    return;
  }
  seed_ = std::make_shared<std::vector<std::byte>>();
  do {
    seed_->insert(seed_->end(), pattern.begin(), pattern.end());
  } while (seed_->size() < std::min(bytes, fill_seed_bytes));
}

void Filler::choose_middle(Device& device) {
  const backend::DeviceInfo& info = device.info();
  const bool is_cpu = info.properties.type == DeviceType::cpu;
  const bool is_large = bytes_ >= (is_cpu ? large_on_a_cpu : large_elsewhere);
  const bool is_memset = is_cpu && period_ == 1;  // Nothing beats that.
  const bool wants_kernels = info.quirks.leaky_fills || (info.quirks.slow_fills && is_large && !is_memset);
  if (wants_kernels && period_ <= FillKernels::widest_pattern && device.fill_kernels().are_usable())
    return choose_kernels(device.fill_kernels(), info.quirks.leaky_fills);
  if (is_memset || bytes_ < worth_widening) return;

  // Unless the range is large, the pattern is widened only as far as the fill stays one call.
  std::size_t width = std::max(info.best_fill_pattern, period_);
  while (!is_large && ((address_of(destination_) | bytes_) & (width - 1)) != 0) width /= 2;
  head_ = align_up(address_of(destination_), width) - address_of(destination_);
  middle_ = (bytes_ - head_) / width * width;
  pattern_.resize(width);
  for (std::size_t index = period_; index < width; ++index) pattern_[index] = pattern_[index - period_];
}

void Filler::choose_kernels(FillKernels& kernels, bool for_ends_too) {
  kernels_ = &kernels;
  are_ends_kernels_ = for_ends_too;
  if (bytes_ < FillKernels::granule + FillKernels::widest_pattern) return;
  head_ = align_up(address_of(destination_), FillKernels::widest_pattern) - address_of(destination_);
  middle_ = (bytes_ - head_) / FillKernels::granule * FillKernels::granule;
}

void Filler::issue(backend::Queue& driver, const backend::Sync& sync) const {
  if (seed_ != nullptr) return issue_copies(driver, sync);
  const auto fill = [&](bool by_kernel, std::size_t offset, std::size_t bytes, std::size_t width) {
    if (bytes == 0) return;
    const std::span pattern = std::span{pattern_}.first(width);
    const backend::Sync share = sync.part(offset == 0, offset + bytes == bytes_);
    by_kernel ? kernels_->fill(driver, destination_ + offset, pattern, bytes, share)
              : driver.fill(destination_ + offset, pattern, bytes, share);
  };
  fill(are_ends_kernels_, 0, head_, period_);
  fill(kernels_ != nullptr, head_, middle_, pattern_.size());
  fill(are_ends_kernels_, head_ + middle_, bytes_ - head_ - middle_, period_);
}

void Filler::issue_copies(backend::Queue& driver, const backend::Sync& sync) const {
  driver.copy(destination_, seed_->data(), seed_->size(), sync.part(true, seed_->size() == bytes_));
  for (std::size_t done = seed_->size(); done < bytes_; done *= 2) {
    const std::size_t more = std::min(done, bytes_ - done);
    driver.copy(destination_ + done, destination_, more, sync.part(false, done + more == bytes_));
  }
}

}  // namespace capstan::core
