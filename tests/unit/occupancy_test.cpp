#include "core/launch/occupancy.hpp"

#include "core/launch/local_memory.hpp"

#include <gtest/gtest.h>

namespace capstan::core {
namespace {

constexpr ComputeUnitLimits h100{2048, 32, 65536, 228 * 1024, 32, 4, 8, 128, 1024};

// The counts are the most groups that a kernel found running on one multiprocessor of an H100.
TEST(Occupancy, IsWhatAnH100Holds) {
  const std::pair<GroupNeeds, std::size_t> measured[] = {
      {{32, 14, 4}, 32},     {{96, 14, 4}, 21},     {{640, 14, 4}, 3},    {{32, 14, 7000}, 28},
      {{96, 14, 20000}, 11}, {{256, 14, 49000}, 4}, {{96, 40, 4}, 16},    {{256, 40, 32000}, 6},
      {{32, 72, 4}, 28},     {{96, 72, 4}, 9},      {{1024, 72, 4}, 0},   {{96, 128, 4}, 5},
      {{640, 128, 4}, 0},    {{96, 255, 4}, 2},     {{32, 255, 32000}, 7}};
  for (const auto& [group, count] : measured) {
    EXPECT_EQ(count_resident_groups(h100, group), count)
        << group.work_items << " work-items, " << group.registers << " registers, " << group.local_bytes
        << " bytes";
  }
}

TEST(Occupancy, AnArenaIsUsedOnlyNearTheLimitAndNeverPassesTheExtendedOne) {
  DeviceProperties device;
  device.local_memory_bytes = 49152;
  device.extended_local_memory_bytes = 232192;
  EXPECT_EQ(arena_bytes_for(0, 49024, device), 0U);
  EXPECT_EQ(arena_bytes_for(0, 49025, device), 49152U);
  EXPECT_EQ(arena_bytes_for(49152, 0, device), 0U);
  EXPECT_EQ(arena_bytes_for(49152, 1, device), 1024U);
  EXPECT_EQ(arena_bytes_for(100, 232000, device), 232092U);
}

// 32 groups of 6,272 bytes would fill a multiprocessor to the last byte.
TEST(Occupancy, LeavesRoomForTheDriversOwnLocalMemory) {
  EXPECT_EQ(count_resident_groups(h100, {1, 14, local_bytes_taken(0, 6144)}), 32U);
  EXPECT_EQ(count_resident_groups(h100, {1, 14, local_bytes_taken(0, 6272)}), 31U);
  EXPECT_EQ(count_resident_groups(h100, {1, 14, local_bytes_taken(6148, 0)}), 31U);
}

}  // namespace
}  // namespace capstan::core
