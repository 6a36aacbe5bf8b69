#include "support/contract.hpp"

namespace capstan::ur_test {
namespace {

using Contexts = Contract;

TEST_F(Contexts, NameTheirDevicesInTheOrderGiven) {
  const std::vector<ur_device_handle_t> reversed{devices.rbegin(), devices.rend()};
  const Context made = make_context(reversed);
  EXPECT_EQ(info<uint32_t>(urContextGetInfo, made, UR_CONTEXT_INFO_NUM_DEVICES), reversed.size());
  EXPECT_EQ(info_list<ur_device_handle_t>(urContextGetInfo, made, UR_CONTEXT_INFO_DEVICES), reversed);
}

TEST_F(Contexts, SupportCopiesAndFillsInTwoDimensions) {
  EXPECT_EQ(info<uint8_t>(urContextGetInfo, context, UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT), 1);
  EXPECT_EQ(info<uint8_t>(urContextGetInfo, context, UR_CONTEXT_INFO_USM_FILL2D_SUPPORT), 1);
}

TEST_F(Contexts, CountTheirReferences) {
  expect_counted(make_context(devices).get(), urContextRetain, urContextRelease, urContextGetInfo,
                 UR_CONTEXT_INFO_REFERENCE_COUNT);
}

TEST_F(Contexts, CallEachDeleterOnceAtTheLastRelease) {
  int calls = 0;
  Context made = make_context(devices);
  const auto deleter = [](void* data) { ++*static_cast<int*>(data); };
  ok(urContextSetExtendedDeleter(made, deleter, &calls));
  ok(urContextSetExtendedDeleter(made, deleter, &calls));
  ok(urContextRetain(made));
  ok(urContextRelease(made));
  EXPECT_EQ(calls, 0);
  made.reset();
  EXPECT_EQ(calls, 2);
}

TEST_F(Contexts, LiveOnInTheirObjects) {
  const Buffer values = make_buffer(Words(count, 1));
  const Kernel step = make_step(values, 2);
  context.reset();
  basic.reset();
  launch(queue, step);
  EXPECT_EQ(read(values), Words(count, 5));
}

TEST_F(Contexts, DoNotKnowEachOthersMemory) {
  const Usm memory = allocate(UR_USM_TYPE_DEVICE);
  const Context other = make_context(devices);
  EXPECT_EQ(info<ur_usm_type_t>(urUSMGetMemAllocInfo, other, memory.get(), UR_USM_ALLOC_INFO_TYPE),
            UR_USM_TYPE_UNKNOWN);
}

TEST_F(TwoDevices, AContextRefusesADeviceThatItLacks) {
  const Context narrow = make_context({&device, 1});
  Queue made;
  EXPECT_EQ(urQueueCreate(narrow, peer, nullptr, made.out()), UR_RESULT_ERROR_INVALID_DEVICE);
  EXPECT_EQ(made.get(), nullptr);
  void* pointer = nullptr;
  EXPECT_EQ(urUSMDeviceAlloc(narrow, peer, nullptr, nullptr, size, &pointer), UR_RESULT_ERROR_INVALID_DEVICE);
}

}  // namespace
}  // namespace capstan::ur_test
