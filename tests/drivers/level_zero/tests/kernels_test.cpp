// Kernels and modules, with rules 9 and 16.

#include "drivers/level_zero/tests/fixture.hpp"

namespace capstan::sim::test {
namespace {

using Kernels = LevelZero;

TEST_F(Kernels, GroupsRunWithLocalMemoryAndBarriers) {
  int* data = allocate(ZE_MEMORY_TYPE_DEVICE, 6);
  write(data, {1, 2, 3, 4, 5, 6});
  Kernel kernel = make_kernel("reverse", data);
  set_argument(kernel, 1, 3 * sizeof(int), nullptr);
  EXPECT_ZE(zeKernelSetGroupSize(kernel, 3, 1, 1));
  EXPECT_ZE(launch(list, kernel, nullptr, {}, 2));
  EXPECT_EQ(read(data, 6), (std::vector{3, 2, 1, 6, 5, 4}));
}

TEST_F(Kernels, ANativeBinaryKeepsItsSpecializationConstants) {
  const std::uint32_t id = 1;
  const int value = 42;
  const void* address = &value;
  const ze_module_constants_t constants{1, &id, &address};
  ASSERT_EQ(try_module(probes_spirv(), ZE_MODULE_FORMAT_IL_SPIRV, &constants), ZE_RESULT_SUCCESS);
  std::size_t size = 0;
  EXPECT_ZE(zeModuleGetNativeBinary(made.module, &size, nullptr));
  std::vector<unsigned char> binary(size);
  EXPECT_ZE(zeModuleGetNativeBinary(made.module, &size, binary.data()));
  ASSERT_EQ(try_module(binary, ZE_MODULE_FORMAT_NATIVE), ZE_RESULT_SUCCESS);
  ASSERT_EQ(try_kernel(made.module, "store_constant"), ZE_RESULT_SUCCESS);

  int* data = allocate(ZE_MEMORY_TYPE_DEVICE, 2);
  EXPECT_ZE(launch(list, with_arguments(made.kernel, data)));
  EXPECT_ZE(launch(list, make_kernel("store_constant", data + 1)));
  EXPECT_EQ(read(data, 2), (std::vector{42, 7}));
}

TEST_F(Kernels, BadCodeAndBadNamesGetTheSpecificationsErrors) {
  EXPECT_EQ(try_module(probes_spirv().first(24), ZE_MODULE_FORMAT_IL_SPIRV),
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  EXPECT_EQ(try_module(probes_spirv(), ZE_MODULE_FORMAT_NATIVE), ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
  make_kernel("store");
  EXPECT_EQ(try_kernel(made.module, "absent"), ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
}

TEST_F(Kernels, AnUnknownPointerMayBePassedButNotUsed) {
  static int ordinary = 0;
  EXPECT_ZE(launch(list, make_kernel("store_if", &ordinary, 0)));
  EXPECT_ZE(finish(list));
  expect_no_violation();
  Event done = make_event();
  EXPECT_ZE(launch(list, with_arguments(made.kernel, &ordinary, 1), done));
  EXPECT_EQ(wait(done), ZE_RESULT_ERROR_DEVICE_LOST);
  expect_rule(3);
}

class Rule9 : public LevelZero {
 protected:
  ze_device_compute_properties_t limits() const {
    auto answer = typed<ze_device_compute_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
    EXPECT_ZE(zeDeviceGetComputeProperties(devices[0], &answer));
    return answer;
  }

  /// Copies a region of an array of 3 by 3 integers to the same place in another.
  ze_result_t copy_region(int* to, const int* from, const ze_copy_region_t& region) {
    constexpr std::uint32_t pitch = 3 * sizeof(int);
    return zeCommandListAppendMemoryCopyRegion(list, to, &region, pitch, 0, from, &region, pitch, 0, nullptr,
                                               0, nullptr);
  }
};

TEST_F(Rule9, ArgumentsAndGroupSizeAreCopiedAtTheAppendAndStayWithTheKernel) {
  int* out = allocate(ZE_MEMORY_TYPE_DEVICE, 9);
  Kernel kernel = make_kernel("describe", out);
  Event gate = make_gate();
  EXPECT_ZE(launch(list, kernel, nullptr, {gate}, 2));
  EXPECT_ZE(zeKernelSetGroupSize(kernel, 4, 1, 1));
  EXPECT_ZE(launch(list, with_arguments(kernel, out + 3), nullptr, {}, 3));
  EXPECT_ZE(launch(list, with_arguments(kernel, out + 6), nullptr, {}, 5));
  EXPECT_ZE(zeEventHostSignal(gate));
  EXPECT_EQ(read(out, 9), (std::vector{1, 2, 0, 4, 3, 0, 4, 5, 0}));
}

TEST_F(Rule9, ALaunchWithAnArgumentUnsetIsCaught) {
  launch(list, make_kernel("store", allocate()));
  expect_rule(9);
}

TEST_F(Rule9, ALaunchWithNoGroupSizeIsCaught) {
  make_kernel("store");
  const ze_kernel_desc_t description{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, "store"};
  Kernel fresh = nullptr;
  ASSERT_EQ(zeKernelCreate(made.module, &description, &fresh), ZE_RESULT_SUCCESS);
  launch(list, with_arguments(fresh, allocate(), 1));
  finish(list);
  expect_rule(9);
  EXPECT_ZE(zeKernelDestroy(fresh));
}

TEST_F(Rule9, BadArgumentsAndGroupSizesAreRefused) {
  Kernel kernel = make_kernel("store");
  const std::uint64_t value = 0;
  expect_refusal(zeKernelSetArgumentValue(kernel, 1, sizeof value, &value), 9);
  expect_refusal(zeKernelSetArgumentValue(kernel, 2, sizeof(int), &value), 9);
  expect_refusal(zeKernelSetGroupSize(kernel, 0, 1, 1), 9);
  expect_refusal(zeKernelSetGroupSize(kernel, limits().maxTotalGroupSize, 2, 1), 9);
  EXPECT_ZE(zeKernelSetGroupSize(kernel, limits().maxGroupSizeX, 1, 1));
}

TEST_F(Rule9, AGroupCountCutToZeroByItsThirtyTwoBitsIsCaught) {
  launch(list, make_kernel("store", allocate(), 1), nullptr, {}, static_cast<std::uint32_t>(1ULL << 32));
  expect_rule(9);
}

TEST_F(Rule9, ARegionIsInBytesAcrossAndRowsDown) {
  int* from = allocate(ZE_MEMORY_TYPE_DEVICE, 9);
  int* to = allocate(ZE_MEMORY_TYPE_DEVICE, 9);
  write(from, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  write(to, std::vector(9, 0));
  EXPECT_ZE(copy_region(to, from, {sizeof(int), 1, 0, 2 * sizeof(int), 2, 0}));
  EXPECT_EQ(read(to, 9), (std::vector{0, 0, 0, 0, 5, 6, 0, 8, 9}));
}

TEST_F(Rule9, ARegionWhoseOffsetFitsOnlyByWrappingAtThirtyTwoBitsIsCaught) {
  constexpr std::uint32_t row = 1U << 30;  // Times the pitch, a multiple of 2^32.
  copy_region(allocate(ZE_MEMORY_TYPE_DEVICE, 9), allocate(ZE_MEMORY_TYPE_DEVICE, 9), {0, row, 0, 4, 1, 0});
  finish(list);
  EXPECT_FALSE(control->take_violations().empty());
}

using Rule16 = LevelZero;

TEST_F(Rule16, AModuleWithImportsIsCreatedButGivesNoKernels) {
  ASSERT_EQ(try_module(unlinked_spirv(), ZE_MODULE_FORMAT_IL_SPIRV), ZE_RESULT_SUCCESS);
  auto module = typed<ze_module_properties_t>(ZE_STRUCTURE_TYPE_MODULE_PROPERTIES);
  EXPECT_ZE(zeModuleGetProperties(made.module, &module));
  EXPECT_EQ(module.flags, ZE_MODULE_PROPERTY_FLAG_IMPORTS);
  EXPECT_EQ(try_kernel(made.module, "store"), ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
}

TEST_F(Rule16, AFailedLinkNamesWhatIsMissing) {
  ASSERT_EQ(try_module(unlinked_spirv(), ZE_MODULE_FORMAT_IL_SPIRV), ZE_RESULT_SUCCESS);
  ze_module_build_log_handle_t log = nullptr;
  EXPECT_EQ(zeModuleDynamicLink(1, &made.module, &log), ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
  ASSERT_NE(log, nullptr);
  std::size_t size = 0;
  EXPECT_ZE(zeModuleBuildLogGetString(log, &size, nullptr));
  std::string text(size, '\0');
  EXPECT_ZE(zeModuleBuildLogGetString(log, &size, text.data()));
  EXPECT_NE(text.find("defined_elsewhere"), std::string::npos) << text;
  EXPECT_ZE(zeModuleBuildLogDestroy(log));
}

TEST_F(Rule16, BuiltInsAreNotImports) {
  make_kernel("describe");
  auto module = typed<ze_module_properties_t>(ZE_STRUCTURE_TYPE_MODULE_PROPERTIES);
  EXPECT_ZE(zeModuleGetProperties(made.module, &module));
  EXPECT_EQ(module.flags, 0U);
}

}  // namespace
}  // namespace capstan::sim::test
