// Rules 10, 13 and 14: fills, indirect and peer access, and sizes.

#include "drivers/level_zero/tests/fixture.hpp"

#include <array>

namespace capstan::sim::test {
namespace {

constexpr std::array memory_types{ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE, ZE_MEMORY_TYPE_SHARED};

class Rule10 : public LevelZero {
 protected:
  /// Fills with a pattern whose bytes are all 1.
  static ze_result_t fill(List on, void* pointer, std::size_t pattern_size, std::size_t size) {
    const std::vector<char> pattern(pattern_size, 1);
    return zeCommandListAppendMemoryFill(on, pointer, pattern.data(), pattern_size, size, nullptr, 0,
                                         nullptr);
  }
};

TEST_F(Rule10, APatternIsCopiedAtTheAppendAndRepeatsOverJustTheRange) {
  int* data = allocate(ZE_MEMORY_TYPE_DEVICE, 8);
  write(data, std::vector(8, 0));
  std::array pattern{1, 2};
  Event gate = make_gate();
  EXPECT_ZE(zeCommandListAppendMemoryFill(list, data + 2, &pattern, sizeof pattern, 16, nullptr, 1, &gate));
  pattern = {};
  EXPECT_ZE(zeEventHostSignal(gate));
  EXPECT_EQ(read(data, 8), (std::vector{0, 0, 1, 2, 1, 2, 0, 0}));
}

TEST_F(Rule10, APatternThatIsNoPowerOfTwoIsCaught) {
  auto* bytes = reinterpret_cast<char*>(allocate(ZE_MEMORY_TYPE_DEVICE, 4));
  fill(list, bytes + (3 - reinterpret_cast<std::uintptr_t>(bytes) % 3), 3, 12);
  expect_rule(10);
}

TEST_F(Rule10, EachQueueGroupHasItsOwnLimit) {
  const auto groups = queue_groups();
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    const std::size_t limit = groups[group].maxMemoryFillPatternSize;
    List on = make_list(devices[0], 0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, group);
    int* data = allocate(ZE_MEMORY_TYPE_DEVICE, limit);
    EXPECT_ZE(fill(on, data, limit, 4 * limit));
    EXPECT_ZE(finish(on));
    EXPECT_EQ(read(data, limit), std::vector(limit, 0x01010101));
    expect_no_violation();
    fill(on, data, 2 * limit, 4 * limit);
    expect_rule(10);
  }
}

TEST_F(Rule10, APointerOrASizeThatIsNoMultipleOfThePatternIsCaught) {
  int* data = allocate(ZE_MEMORY_TYPE_DEVICE, 8);
  fill(list, data + 1, 8, 16);
  expect_rule(10);
  fill(list, data, 8, 12);
  expect_rule(10);
}

class Rule13 : public LevelZero {
 protected:
  /// A kernel that stores 42 at the target, which is not among its arguments.
  Kernel indirect_store(const int* target) {
    return make_kernel("store_through", reinterpret_cast<std::uint64_t>(target), 42);
  }

  static ze_kernel_indirect_access_flags_t flag_for(ze_memory_type_t type) {
    if (type == ZE_MEMORY_TYPE_HOST) return ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
    if (type == ZE_MEMORY_TYPE_DEVICE) return ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
    return ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
  }

  void run(Kernel kernel, std::size_t device = 0) {
    List on = make_list(devices[device]);
    Event done = make_event();
    if (launch(on, kernel, done) == ZE_RESULT_SUCCESS) wait(done);
  }

  ze_result_t make_resident(std::size_t device, int* pointer) {
    return zeContextMakeMemoryResident(context, devices[device], pointer, sizeof(int));
  }

  int read_on(std::size_t device, const int* pointer) {
    int value = -1;
    List on = make_list(devices[device]);
    EXPECT_ZE(copy(on, &value, pointer));
    EXPECT_ZE(finish(on));
    return value;
  }
};

class Rule13ByType : public Rule13, public testing::WithParamInterface<ze_memory_type_t> {};
INSTANTIATE_TEST_SUITE_P(Memory, Rule13ByType, testing::ValuesIn(memory_types));

TEST_P(Rule13ByType, TheFlagOfItsTypeLetsAKernelReachMemoryAllocatedLater) {
  Kernel kernel = indirect_store(nullptr);
  EXPECT_ZE(zeKernelSetIndirectAccess(kernel, flag_for(GetParam())));
  int* target = allocate(GetParam());
  run(with_arguments(kernel, reinterpret_cast<std::uint64_t>(target)));
  EXPECT_EQ(read(target), 42);
}

TEST_P(Rule13ByType, ResidencyLetsAKernelReachMemory) {
  int* target = allocate(GetParam());
  EXPECT_ZE(make_resident(0, target));
  run(indirect_store(target));
  EXPECT_EQ(read(target), 42);
}

TEST_P(Rule13ByType, ReachingMemoryWithOnlyTheOtherFlagsIsCaught) {
  Kernel kernel = indirect_store(allocate(GetParam()));
  EXPECT_ZE(zeKernelSetIndirectAccess(kernel, 0b111 & ~flag_for(GetParam())));
  run(kernel);
  expect_rule(13);
}

TEST_F(Rule13, ReachingMemoryWithNeitherFlagsNorResidencyIsCaught) {
  run(indirect_store(allocate()));
  expect_rule(13);
}

TEST_F(Rule13, ReachingEvictedMemoryIsCaught) {
  int* target = allocate();
  EXPECT_ZE(make_resident(0, target));
  EXPECT_ZE(zeContextEvictMemory(context, devices[0], target, sizeof(int)));
  run(indirect_store(target));
  expect_rule(13);
}

TEST_F(Rule13, ThePeerMatrixHasATwoWayAOneWayAndAnUnconnectedPair) {
  std::string matrix;
  for (ze_device_handle_t from : devices) {
    for (ze_device_handle_t to : devices) {
      ze_bool_t reaches = 0;
      EXPECT_ZE(zeDeviceCanAccessPeer(from, to, &reaches));
      matrix += reaches != 0 ? 'x' : '.';
    }
    matrix += ' ';
  }
  EXPECT_EQ(matrix, "xxx xx. ..x ");
}

TEST_F(Rule13, APeersMemoryNeedsResidencyAsAnArgumentOrAnOperandToo) {
  int* target = allocate(ZE_MEMORY_TYPE_DEVICE, 1, 1);
  Kernel kernel = make_kernel("store", target, 42);
  run(kernel);
  expect_rule(13);
  copy(list, allocate(), target);
  expect_rule(13);
  EXPECT_ZE(make_resident(0, target));
  run(kernel);
  EXPECT_EQ(read(target), 42);
}

TEST_F(Rule13, AKernelReachesAPeersResidentMemory) {
  for (const auto& [from, to] : {std::pair{0U, 1U}, {1U, 0U}, {0U, 2U}}) {
    int* target = allocate(ZE_MEMORY_TYPE_DEVICE, 1, to);
    EXPECT_ZE(make_resident(from, target));
    run(with_arguments(kernel_on(from, "store_through"), reinterpret_cast<std::uint64_t>(target), 42), from);
    EXPECT_EQ(read_on(to, target), 42);
  }
}

TEST_F(Rule13, ReachingAPeersMemoryWithoutResidencyIsCaught) {
  int* target = allocate(ZE_MEMORY_TYPE_DEVICE, 1, 1);
  EXPECT_ZE(make_resident(1, target));
  run(indirect_store(target));
  expect_rule(13);
}

TEST_F(Rule13, IndirectAccessFlagsDoNotCoverAPeersMemory) {
  Kernel kernel = indirect_store(allocate(ZE_MEMORY_TYPE_DEVICE, 1, 1));
  EXPECT_ZE(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
  run(kernel);
  expect_rule(13);
}

TEST_F(Rule13, ResidencyAgainstTheDirectionOfAccessIsRefused) {
  expect_refusal(make_resident(2, allocate()), 13);
}

TEST_F(Rule13, AKernelAgainstTheDirectionOfAccessIsCaught) {
  run(with_arguments(kernel_on(2, "store"), allocate(), 42), 2);
  expect_rule(13);
}

TEST_F(Rule13, ACopyBetweenUnconnectedDevicesIsCaught) {
  List on = make_list(devices[1]);
  copy(on, allocate(ZE_MEMORY_TYPE_DEVICE, 1, 1), allocate(ZE_MEMORY_TYPE_DEVICE, 1, 2));
  finish(on);
  expect_rule(13);
}

using Rule14 = LevelZero;

TEST_F(Rule14, AllocatingNothingIsCaught) {
  for (const ze_memory_type_t type : memory_types) {
    EXPECT_ZE(try_allocate(type, 1));
    EXPECT_EQ(try_allocate(type, 0), ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    expect_rule(14);
  }
}

TEST_F(Rule14, CopyingOrFillingNothingIsCaught) {
  const char pattern = 0;
  copy(list, allocate(), allocate(), 0);
  expect_rule(14);
  zeCommandListAppendMemoryFill(list, allocate(), &pattern, 1, 0, nullptr, 0, nullptr);
  expect_rule(14);
}

TEST_F(Rule14, SizesAboveTheLimitNeedRelaxedLimits) {
  ASSERT_TRUE(has_extension(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME));
  const ze_relaxed_allocation_limits_exp_desc_t relaxed{ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
                                                        nullptr,
                                                        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  const std::size_t limit = properties().maxMemAllocSize;
  for (const ze_memory_type_t type : memory_types) {
    ASSERT_EQ(try_allocate(type, limit), ZE_RESULT_SUCCESS);
    EXPECT_ZE(destroy(made.memory));
    EXPECT_EQ(try_allocate(type, limit + 1), ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    expect_rule(14);
    ASSERT_EQ(try_allocate(type, limit + 1, &relaxed), ZE_RESULT_SUCCESS);
    EXPECT_ZE(destroy(made.memory));
  }
}

}  // namespace
}  // namespace capstan::sim::test
