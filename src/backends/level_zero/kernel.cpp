#include "backends/level_zero/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace capstan::backend::level_zero {
namespace {

constexpr std::size_t largest_field = std::numeric_limits<std::uint32_t>::max();

std::size_t value_or(const Range& range, unsigned dimension, std::size_t otherwise) noexcept {
  return dimension < range.dimensions() ? range[dimension] : otherwise;
}

/// For values that `Kernel::fit` has checked.
std::array<std::uint32_t, 3> to_triple(const Range& range, std::size_t otherwise) noexcept {
  const auto field = [&](unsigned dimension) {
    return static_cast<std::uint32_t>(value_or(range, dimension, otherwise));
  };
  return {field(0), field(1), field(2)};
}

}  // namespace

KernelProperties Kernel::properties() {
  auto preferred = blank<ze_kernel_preferred_group_size_properties_t>(
      ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES);
  auto kernel = blank<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  if (device_.driver().api_version >= ZE_API_VERSION_1_2) kernel.pNext = &preferred;
  api.zeKernelGetProperties(handle(), &kernel);

  const std::size_t device_limit = device_.info().properties.max_work_group_size;
  const std::size_t own_limit = std::size_t{kernel.maxNumSubgroups} * kernel.maxSubgroupSize;
  KernelProperties found;
  found.parameter_count = kernel.numKernelArgs;
  found.max_work_group_size = own_limit != 0 ? std::min(own_limit, device_limit) : device_limit;
  found.preferred_work_group_multiple =
      preferred.preferredMultiple != 0 ? preferred.preferredMultiple : std::max(kernel.maxSubgroupSize, 1U);
  if (kernel.requiredGroupSizeX != 0) {
    found.required_work_group_size = {kernel.requiredGroupSizeX, kernel.requiredGroupSizeY,
                                      kernel.requiredGroupSizeZ};
  }
  found.local_memory_bytes = kernel.localMemSize;
  found.private_memory_bytes = kernel.privateMemSize;
  return found;
}

void Kernel::fit(Geometry& geometry) {
  if (geometry.local.dimensions() == 0) geometry.local = suggest_group(geometry.global);
  for (unsigned dimension = 0; dimension < geometry.global.dimensions(); ++dimension) {
    const std::size_t groups = geometry.global[dimension] / geometry.local[dimension];
    if (const std::uint32_t most = device_.description().max_group_count[dimension]; groups > most) {
      throw Error{
          Errc::out_of_range,
          fmt::format("dimension {} has {} work-groups of {}, and the device takes {}; split the launch",
                      dimension, groups, geometry.local[dimension], most)};
    }
    if (const std::size_t offset = value_or(geometry.offset, dimension, 0); offset > largest_field) {
      throw Error{Errc::out_of_range,
                  fmt::format("the offset {} is over the device's limit of {}; pass it as an argument",
                              offset, largest_field)};
    }
  }
}

Range Kernel::suggest_group(const Range& global) const {
  // The driver takes 32 bits. A size that divides a factor of the true one serves as well.
  const auto narrowed = [&](unsigned dimension) {
    const std::size_t size = value_or(global, dimension, 1);
    return static_cast<std::uint32_t>(size <= largest_field ? size : std::gcd(size, largest_field / 2 + 1));
  };
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
  api.zeKernelSuggestGroupSize(handle(), narrowed(0), narrowed(1), narrowed(2), &x, &y, &z);
  // The specification does not promise that the suggestion divides.
  const auto divisor = [&](unsigned dimension, std::uint32_t size) {
    return std::gcd(global[dimension], std::size_t{std::max(size, 1U)});
  };
  if (global.dimensions() == 1) return {divisor(0, x)};
  if (global.dimensions() == 2) return {divisor(0, x), divisor(1, y)};
  return {divisor(0, x), divisor(1, y), divisor(2, z)};
}

ze_group_count_t Kernel::set_geometry(const Geometry& geometry) {
  const Triple size = to_triple(geometry.local, 1);
  if (size != group_size_) {
    group_size_ = {};
    api.zeKernelSetGroupSize(handle(), size[0], size[1], size[2]);
    group_size_ = size;
  }
  if (const Triple offset = to_triple(geometry.offset, 0); offset != offset_) {
    offset_.reset();
    api.zeKernelSetGlobalOffsetExp(handle(), offset[0], offset[1], offset[2]);
    offset_ = offset;
  }
  const auto groups = [&](unsigned dimension) {
    return static_cast<std::uint32_t>(
        dimension < geometry.global.dimensions() ? geometry.global[dimension] / size[dimension] : 1);
  };
  return {groups(0), groups(1), groups(2)};
}

void Kernel::set_argument(unsigned index, const Argument& argument) {
  const void* const data = argument.data();
  const bool is_pointer = argument.kind() == ParameterKind::pointer;
  api.zeKernelSetArgumentValue(handle(), index, argument.size(),
                               is_pointer ? static_cast<const void*>(&data) : data);
}

// The flags make the driver keep every allocation resident for this kernel. They stay set, since
// launches that need them may be pending.
void Kernel::set_reachable(std::span<void* const> bases) {
  if (bases.empty() || has_indirect_access_) return;
  api.zeKernelSetIndirectAccess(handle(),
                                ze_kernel_indirect_access_flags_t{ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                                  ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                                  ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED});
  has_indirect_access_ = true;
}

}  // namespace capstan::backend::level_zero
