#pragma once

#include <capstan/device_properties.hpp>

#include <cstddef>
#include <cstdint>

namespace capstan::core {

/// What one work-group takes of a compute unit.
struct GroupNeeds {
  std::size_t work_items = 0;
  std::uint32_t registers = 0;  ///< For each work-item.
  std::uint64_t local_bytes = 0;
};

/// How many such groups a compute unit runs at a time. The group has work-items.
[[nodiscard]] std::size_t count_resident_groups(const ComputeUnitLimits& unit,
                                                const GroupNeeds& group) noexcept;

}  // namespace capstan::core
