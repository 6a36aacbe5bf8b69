#include "support/contract.hpp"

#include <array>

namespace capstan::ur_test {
namespace {

class Kernels : public Contract {
 protected:
  using Sizes = std::vector<size_t>;

  ur_result_t run(const Kernel& kernel, const Sizes& global, const Sizes& local = {},
                  const Sizes& offset = {}) const {
    return urEnqueueKernelLaunch(queue, kernel, static_cast<uint32_t>(global.size()),
                                 offset.empty() ? nullptr : offset.data(), global.data(),
                                 local.empty() ? nullptr : local.data(), 0, nullptr, 0, nullptr, nullptr);
  }

  template <class T>
  static ur_result_t set(const Kernel& kernel, uint32_t index, T value) {
    return urKernelSetArgValue(kernel, index, sizeof value, nullptr, &value);
  }

  Sizes about_groups(const Kernel& kernel, ur_kernel_group_info_t name) const {
    return info_list<size_t>(urKernelGetGroupInfo, kernel, device, name);
  }
};

TEST_F(Kernels, DescribeThemselves) {
  const Kernel kernel = make_kernel("sum");
  EXPECT_EQ(info_text(urKernelGetInfo, kernel, UR_KERNEL_INFO_FUNCTION_NAME), "sum");
  EXPECT_EQ(info_text(urKernelGetInfo, kernel, UR_KERNEL_INFO_ATTRIBUTES), "");
  EXPECT_EQ(info<uint32_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_NUM_ARGS), 5U);
  EXPECT_EQ(info<ur_context_handle_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_CONTEXT), context.get());
  EXPECT_EQ(info<ur_program_handle_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_PROGRAM), basic.get());
  expect_counted(kernel.get(), urKernelRetain, urKernelRelease, urKernelGetInfo,
                 UR_KERNEL_INFO_REFERENCE_COUNT);

  Kernel missing;
  EXPECT_EQ(urKernelCreate(basic, "missing", missing.out()), UR_RESULT_ERROR_INVALID_KERNEL_NAME);
}

TEST_F(Kernels, DescribeTheirGroups) {
  const Kernel kernel = make_kernel("advance");
  const size_t most = about_groups(kernel, UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE).at(0);
  EXPECT_GT(most, 0U);
  EXPECT_LE(most, info<size_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE));
  EXPECT_GT(about_groups(kernel, UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE).at(0), 0U);
  EXPECT_EQ(about_groups(kernel, UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE), Sizes{0});
  EXPECT_EQ(about_groups(kernel, UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE).size(), 1U);
  EXPECT_EQ(about_groups(kernel, UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE), (Sizes{0, 0, 0}));

  const auto about_sub_groups = [&](ur_kernel_sub_group_info_t name) {
    return info<uint32_t>(urKernelGetSubGroupInfo, kernel, device, name);
  };
  EXPECT_LE(about_sub_groups(UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE), most);
  EXPECT_LE(about_sub_groups(UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS), most);
  EXPECT_LE(about_sub_groups(UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL), most);
  EXPECT_EQ(about_sub_groups(UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS), 0U);
}

TEST_F(Kernels, TakeValuesOfEachKindInAnyOrderAndKeepThem) {
  const Kernel sum = make_kernel("sum");
  const Buffer out = make_buffer(Words(2, 0));
  ok(set(sum, 4, 10000.0F));
  ok(set(sum, 3, std::array<uint32_t, 2>{100, 1000}));
  ok(set(sum, 1, uint8_t{1}));
  ok(set(sum, 2, uint64_t{5} << 32));
  ok(urKernelSetArgMemObj(sum, 0, nullptr, out));
  ok(run(sum, {1}));
  ok(set(sum, 1, uint8_t{2}));
  EXPECT_EQ(read(out, 2), (Words{11101, 5}));
  ok(run(sum, {1}));
  EXPECT_EQ(read(out, 2), (Words{11102, 5}));
}

TEST_F(Kernels, OfOneProgramHaveArgumentsOfTheirOwn) {
  const Usm first = upload(Words(count, 0));
  const Usm second = upload(Words(count, 0));
  const Kernel one = make_step(first.get(), 1);
  const Kernel two = make_step(second.get(), 2);
  launch(queue, one);
  launch(queue, two);
  EXPECT_EQ(read(first.get()), Words(count, 1));
  EXPECT_EQ(read(second.get()), Words(count, 2));
}

TEST_F(Kernels, TakeNullAndAPointerToTheEndOfMemory) {
  const Kernel is_null = make_kernel("is_null");
  const Usm out = allocate(UR_USM_TYPE_DEVICE);
  ok(urKernelSetArgPointer(is_null, 0, nullptr, out.get()));
  const auto answer = [&] {
    ok(run(is_null, {1}));
    return read(out.get(), 1).at(0);
  };
  ok(urKernelSetArgPointer(is_null, 1, nullptr, out.get() + count));
  EXPECT_EQ(answer(), 0U);
  ok(urKernelSetArgPointer(is_null, 1, nullptr, nullptr));
  EXPECT_EQ(answer(), 1U);
  ok(urKernelSetArgPointer(is_null, 1, nullptr, out.get()));
  EXPECT_EQ(answer(), 0U);
  ok(urKernelSetArgMemObj(is_null, 1, nullptr, nullptr));
  EXPECT_EQ(answer(), 1U);
}

TEST_F(Kernels, RefuseABadArgumentWhenItIsSet) {
  const Kernel kernel = make_kernel("advance");
  const Usm memory = allocate(UR_USM_TYPE_DEVICE);
  const Buffer buffer = make_buffer(counting(count));
  constexpr ur_result_t bad_index = UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  EXPECT_EQ(set(kernel, 2, 1), bad_index);
  EXPECT_EQ(urKernelSetArgLocal(kernel, 2, 4, nullptr), bad_index);
  EXPECT_EQ(urKernelSetArgPointer(kernel, 2, nullptr, memory.get()), bad_index);
  EXPECT_EQ(urKernelSetArgMemObj(kernel, UINT32_MAX, nullptr, buffer), bad_index);
  EXPECT_EQ(urKernelSetArgValue(kernel, 1, 0, nullptr, &size), UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
}

TEST_F(Kernels, RefuseABadLaunchAndRunAGoodOneAfterIt) {
  const Usm values = upload(Words(count, 1));
  const Kernel kernel = make_kernel("advance");
  EXPECT_EQ(run(kernel, {1, 1, 1, 1}), UR_RESULT_ERROR_INVALID_WORK_DIMENSION);
  ok(urKernelSetArgPointer(kernel, 0, nullptr, values.get()));
  EXPECT_NE(run(kernel, {count}), UR_RESULT_SUCCESS);
  ok(set(kernel, 1, 1));
  EXPECT_EQ(run(kernel, {1 << 20}, {1 << 20}), UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE);
  ok(run(kernel, {count}));
  EXPECT_EQ(read(values.get()), Words(count, 4));
}

TEST_F(Kernels, CoverARangeOfPrimeSidesFromItsOffset) {
  const Kernel ids = make_kernel("ids");
  Words expected;
  for (uint32_t i = 0; i < 7 * 5 * 3; ++i)
    expected.push_back(1 + i % 7 + 100 * (2 + i / 7 % 5) + 10000 * (3 + i / 35));
  const Usm out = upload(Words(expected.size(), 0));
  ok(urKernelSetArgPointer(ids, 0, nullptr, out.get()));
  ok(run(ids, {7, 5, 3}, {}, {1, 2, 3}));
  EXPECT_EQ(read(out.get(), expected.size()), expected);
}

TEST_F(Kernels, ShareLocalMemoryWithinAGroup) {
  const Kernel reverse = make_kernel("reverse_groups");
  const Usm values = upload(counting(8));
  ok(urKernelSetArgLocal(reverse, 0, 16, nullptr));
  ok(urKernelSetArgPointer(reverse, 1, nullptr, values.get()));
  ok(run(reverse, {8}, {4}));
  EXPECT_EQ(read(values.get(), 8), (Words{3, 2, 1, 0, 7, 6, 5, 4}));
}

TEST_F(Kernels, WithARequiredGroupSizeUseItAndNoOther) {
  const Kernel fixed = make_kernel("fixed_group");
  const Usm out = allocate(UR_USM_TYPE_DEVICE);
  EXPECT_EQ(about_groups(fixed, UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE), (Sizes{2, 4, 8}));
  ok(urKernelSetArgPointer(fixed, 0, nullptr, out.get()));
  EXPECT_EQ(run(fixed, {8, 8, 8}, {4, 4, 4}), UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE);
  ok(run(fixed, {8, 8, 8}));
  EXPECT_EQ(read(out.get(), 1), Words{842});
}

TEST_F(Kernels, SuggestAGroupThatDividesTheRange) {
  const Kernel kernel = make_kernel("nothing");
  const Sizes offset(4, 0);
  const Sizes global{96, 35, 3, 1};
  Sizes local(4, 0);
  ok(urKernelGetSuggestedLocalWorkSize(kernel, queue, 3, offset.data(), global.data(), local.data()));
  for (size_t i = 0; i < 3; ++i) EXPECT_TRUE(local[i] != 0 && global[i] % local[i] == 0) << local[i];
  EXPECT_LE(local[0] * local[1] * local[2], about_groups(kernel, UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE).at(0));
  EXPECT_EQ(urKernelGetSuggestedLocalWorkSize(kernel, queue, 4, offset.data(), global.data(), local.data()),
            UR_RESULT_ERROR_INVALID_WORK_DIMENSION);
}

TEST_F(Kernels, FollowPointersInMemoryThatIsAllowedOrNamed) {
  struct Node {
    Node* next;
    uint64_t value;
  };
  const Usm first = allocate(UR_USM_TYPE_SHARED);
  const Usm second = allocate(UR_USM_TYPE_HOST);
  auto* tail = new (second.get()) Node{nullptr, 5};
  auto* head = new (first.get()) Node{tail, 3};
  const ur_bool_t allowed = 1;
  const ur_kernel_cache_config_t cache = UR_KERNEL_CACHE_CONFIG_LARGE_DATA;

  const Kernel any = make_kernel("double_list");
  const Kernel named = make_kernel("double_list");
  ok(urKernelSetExecInfo(any, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS, sizeof allowed, nullptr, &allowed));
  ok(urKernelSetExecInfo(any, UR_KERNEL_EXEC_INFO_CACHE_CONFIG, sizeof cache, nullptr, &cache));
  ok(urKernelSetExecInfo(named, UR_KERNEL_EXEC_INFO_USM_PTRS, sizeof(void*), nullptr,
                         static_cast<void*>(&tail)));
  for (const Kernel* kernel : {&any, &named}) {
    ok(urKernelSetArgPointer(*kernel, 0, nullptr, head));
    ok(run(*kernel, {1}));
    ok(urQueueFinish(queue));
  }
  EXPECT_EQ(head->value, 12U);
  EXPECT_EQ(tail->value, 20U);
}

}  // namespace
}  // namespace capstan::ur_test
