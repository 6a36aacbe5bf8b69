#include "support/contract.hpp"

#include "basic.cl.hpp"

#include <numeric>

namespace capstan::ur_test {

Words counting(size_t count, uint32_t first) {
  Words values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Bytes varied(size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(1 + i % 251);
  return bytes;
}

void UsmFree::operator()(void* pointer) const { EXPECT_EQ(urUSMFree(context, pointer), UR_RESULT_SUCCESS); }

Contract::~Contract() {
  basic.reset();
  queue.reset();
  context.reset();
  EXPECT_EQ(Session::take_complaints(), "");
}

Context Contract::make_context(std::span<const ur_device_handle_t> members) {
  Context made;
  ok(urContextCreate(static_cast<uint32_t>(members.size()), members.data(), nullptr, made.out()));
  return made;
}

Queue Contract::make_queue(ur_queue_flags_t flags, ur_device_handle_t on) const {
  const ur_queue_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr, flags};
  Queue made;
  ok(urQueueCreate(context, on, &properties, made.out()));
  return made;
}

Usm Contract::allocate(ur_usm_type_t type, size_t bytes, ur_usm_pool_handle_t pool) const {
  void* pointer = nullptr;
  if (type == UR_USM_TYPE_HOST) ok(urUSMHostAlloc(context, nullptr, pool, bytes, &pointer));
  if (type == UR_USM_TYPE_DEVICE) ok(urUSMDeviceAlloc(context, device, nullptr, pool, bytes, &pointer));
  if (type == UR_USM_TYPE_SHARED) ok(urUSMSharedAlloc(context, device, nullptr, pool, bytes, &pointer));
  return {static_cast<uint32_t*>(pointer), UsmFree{context}};
}

Usm Contract::upload(const Words& values, ur_usm_type_t type) const {
  const size_t bytes = std::span{values}.size_bytes();
  Usm memory = allocate(type, bytes);
  ok(urEnqueueUSMMemcpy(queue, true, memory.get(), values.data(), bytes, 0, nullptr, nullptr));
  return memory;
}

Buffer Contract::make_buffer(const Words& values, ur_mem_flags_t flags) const {
  const size_t bytes = std::span{values}.size_bytes();
  Buffer made;
  ok(urMemBufferCreate(context, flags, bytes, nullptr, made.out()));
  ok(urEnqueueMemBufferWrite(queue, made, true, 0, bytes, values.data(), 0, nullptr, nullptr));
  return made;
}

Words Contract::read(const void* pointer, size_t words) const {
  Words values(words);
  ok(urEnqueueUSMMemcpy(queue, true, values.data(), pointer, words * sizeof(uint32_t), 0, nullptr, nullptr));
  return values;
}

Words Contract::read(const Buffer& buffer, size_t words, ur_queue_handle_t on) const {
  Words values(words);
  ok(urEnqueueMemBufferRead(on != nullptr ? on : queue, buffer, true, 0, words * sizeof(uint32_t),
                            values.data(), 0, nullptr, nullptr));
  return values;
}

Program Contract::load(std::span<const unsigned char> spirv) const {
  Program made;
  ok(urProgramCreateWithIL(context, spirv.data(), spirv.size(), nullptr, made.out()));
  return made;
}

Kernel Contract::make_kernel(const char* name) {
  if (basic == nullptr) {
    basic = load(kernels::basic.spirv);
    ok(urProgramBuild(context, basic, nullptr));
  }
  Kernel made;
  ok(urKernelCreate(basic, name, made.out()));
  return made;
}

Event Contract::launch(ur_queue_handle_t on, ur_kernel_handle_t kernel, size_t items,
                       ur_event_handle_t after) {
  Event done;
  ok(urEnqueueKernelLaunch(on, kernel, 1, nullptr, &items, nullptr, 0, nullptr, after != nullptr ? 1 : 0,
                           after != nullptr ? &after : nullptr, done.out()));
  return done;
}

Kernel Contract::make_step(const void* values, uint32_t addend) {
  Kernel kernel = make_kernel("advance");
  ok(urKernelSetArgPointer(kernel, 0, nullptr, values));
  ok(urKernelSetArgValue(kernel, 1, sizeof addend, nullptr, &addend));
  return kernel;
}

Kernel Contract::make_step(const Buffer& values, uint32_t addend) {
  Kernel kernel = make_kernel("advance");
  ok(urKernelSetArgMemObj(kernel, 0, nullptr, values));
  ok(urKernelSetArgValue(kernel, 1, sizeof addend, nullptr, &addend));
  return kernel;
}

ur_event_status_t Contract::status(ur_event_handle_t event) {
  return info<ur_event_status_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS);
}

bool Contract::has(ur_device_info_t flag) const { return info<uint8_t>(urDeviceGetInfo, device, flag) != 0; }

void TwoDevices::SetUp() {
  if (devices.size() < 2) GTEST_SKIP() << "needs two devices on one platform";
  peer = devices[1];
  peer_queue = make_queue(0, peer);
}

}  // namespace capstan::ur_test
