#include "support/contract.hpp"

namespace capstan::ur_test {
namespace {

class Peers : public TwoDevices {
 protected:
  Usm allocate_on_peer() const {
    void* pointer = nullptr;
    ok(urUSMDeviceAlloc(context, peer, nullptr, nullptr, size, &pointer));
    return {static_cast<uint32_t*>(pointer), UsmFree{context}};
  }
};

TEST_F(Peers, CopyEachOthersMemoryWithNoAccessEnabled) {
  const Usm here = upload(counting(count));
  const Usm there = allocate_on_peer();
  EXPECT_EQ(info<ur_device_handle_t>(urUSMGetMemAllocInfo, context, there.get(), UR_USM_ALLOC_INFO_DEVICE),
            peer);
  Event sent;
  Words result(count);
  ok(urEnqueueUSMMemcpy(queue, false, there.get(), here.get(), size, 0, nullptr, sent.out()));
  ok(urEnqueueUSMMemcpy(peer_queue, true, result.data(), there.get(), size, 1, sent.list(), nullptr));
  EXPECT_EQ(result, counting(count));
}

TEST_F(Peers, ReachEachOthersMemoryFromKernelsOnceThatIsEnabled) {
  const int atomics =
      info<int>(urUsmP2PPeerAccessGetInfoExp, device, peer, UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT);
  if (info<int>(urUsmP2PPeerAccessGetInfoExp, device, peer, UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT) != 1) {
    EXPECT_EQ(atomics, 0);
    EXPECT_NE(urUsmP2PEnablePeerAccessExp(device, peer), UR_RESULT_SUCCESS);
    return;
  }
  EXPECT_TRUE(has(UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP));
  const Usm there = allocate_on_peer();
  ok(urEnqueueUSMMemcpy(peer_queue, true, there.get(), Words(count, 1).data(), size, 0, nullptr, nullptr));
  ok(urUsmP2PEnablePeerAccessExp(device, peer));
  launch(queue, make_step(there.get(), 1));
  EXPECT_EQ(read(there.get()), Words(count, 4));
  ok(urUsmP2PDisablePeerAccessExp(device, peer));
}

TEST_F(Peers, ShareHostMemoryAndOneKernel) {
  const Usm values = upload(Words(count, 0), UR_USM_TYPE_HOST);
  const Kernel step = make_step(values.get(), 1);
  ok(urEventWait(1, launch(peer_queue, step, count, launch(queue, step)).list()));
  EXPECT_EQ(values[0], 4U);
}

TEST_F(Peers, PassABufferBackAndForth) {
  const Buffer values = make_buffer(Words(count, 0));
  const Kernel step = make_step(values, 1);
  Event last;
  for (int i = 0; i < 5; ++i) last = launch(i % 2 == 0 ? peer_queue : queue, step, count, last);
  ok(urEventWait(1, last.list()));
  for (const auto& reader : devices) {
    EXPECT_EQ(read(values, count, make_queue(0, reader)), Words(count, 81 + 27 + 9 + 3 + 1));
  }
}

TEST_F(Peers, KeepTheRestOfABufferWhenEachWritesAPart) {
  const Buffer values = make_buffer(counting(4));
  const uint32_t pattern = 9;
  ok(urEnqueueMemBufferFill(peer_queue, values, &pattern, 4, 4, 4, 0, nullptr, nullptr));
  ok(urQueueFinish(peer_queue));
  ok(urEnqueueMemBufferWrite(queue, values, true, 12, 4, &pattern, 0, nullptr, nullptr));
  EXPECT_EQ(read(values, 4, peer_queue), (Words{0, 9, 2, 9}));
}

TEST_F(Peers, SeeABufferAfterItsLastWriterWithNoEventBetweenThem) {
  const Buffer values = make_buffer(Words(count, 1));
  launch(queue, make_step(values, 1));
  EXPECT_EQ(read(values, count, peer_queue), Words(count, 4));
}

}  // namespace
}  // namespace capstan::ur_test
