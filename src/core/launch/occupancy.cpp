#include "core/launch/occupancy.hpp"

#include "core/base/address.hpp"

#include <algorithm>

namespace capstan::core {

std::size_t count_resident_groups(const ComputeUnitLimits& unit, const GroupNeeds& group) noexcept {
  const std::size_t warps = align_up(group.work_items, unit.lanes) / unit.lanes;
  const std::size_t warp_registers = align_up(std::max(group.registers, 1U), unit.register_step) * unit.lanes;
  const std::size_t warps_by_registers =
      unit.registers / unit.register_banks / warp_registers * unit.register_banks;
  const std::size_t local_bytes =
      align_up(group.local_bytes + unit.reserved_local_bytes, unit.local_memory_step);
  return std::min<std::size_t>({unit.work_groups, unit.work_items / unit.lanes / warps,
                                warps_by_registers / warps,
                                unit.local_memory_bytes / std::max<std::size_t>(local_bytes, 1)});
}

}  // namespace capstan::core
