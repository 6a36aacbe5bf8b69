#include "support/contract.hpp"

#include <array>
#include <thread>

namespace capstan::ur_test {
namespace {

using Queues = Contract;

constexpr ur_queue_flags_t out_of_order = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;

TEST_F(Queues, DescribeThemselves) {
  Queue plain;
  ok(urQueueCreate(context, devices.back(), nullptr, plain.out()));
  EXPECT_EQ(info<ur_context_handle_t>(urQueueGetInfo, plain, UR_QUEUE_INFO_CONTEXT), context.get());
  EXPECT_EQ(info<ur_device_handle_t>(urQueueGetInfo, plain, UR_QUEUE_INFO_DEVICE), devices.back());
  EXPECT_EQ(info<ur_queue_flags_t>(urQueueGetInfo, plain, UR_QUEUE_INFO_FLAGS), 0U);
  uint32_t on_device = 0;
  EXPECT_EQ(urQueueGetInfo(plain, UR_QUEUE_INFO_SIZE, sizeof on_device, &on_device, nullptr),
            UR_RESULT_ERROR_INVALID_QUEUE);
  expect_counted(plain.get(), urQueueRetain, urQueueRelease, urQueueGetInfo, UR_QUEUE_INFO_REFERENCE_COUNT);
}

TEST_F(Queues, TakeEachFlagThatTheDeviceOffers) {
  const auto offered =
      info<ur_queue_flags_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES);
  EXPECT_NE(offered & out_of_order, 0U);
  EXPECT_NE(offered & UR_QUEUE_FLAG_PROFILING_ENABLE, 0U);
  for (ur_queue_flags_t flag = 1; flag != 0; flag <<= 1) {
    if ((offered & flag) == 0) continue;
    EXPECT_EQ(info<ur_queue_flags_t>(urQueueGetInfo, make_queue(flag), UR_QUEUE_INFO_FLAGS), flag);
  }
}

TEST_F(Queues, InOrderNeedNoEvents) {
  const Usm values = upload(Words(count, 0));
  for (const uint32_t addend : {1U, 2U, 0U, 1U}) launch(queue, make_step(values.get(), addend));
  EXPECT_EQ(read(values.get()), Words(count, 27 + 18 + 1));
}

TEST_F(Queues, OutOfOrderFollowEvents) {
  const Queue loose = make_queue(out_of_order);
  const Usm values = upload(Words(count, 0));
  Event last;
  for (const uint32_t addend : {1U, 2U, 0U, 1U})
    last = launch(loose, make_step(values.get(), addend), count, last);
  ok(urEventWait(1, last.list()));
  EXPECT_EQ(read(values.get()), Words(count, 27 + 18 + 1));
}

TEST_F(Queues, OutOfOrderKeepLaterWorkBehindABarrier) {
  const Queue loose = make_queue(out_of_order);
  const Usm values = upload(Words(count, 0));
  launch(loose, make_step(values.get(), 1));
  ok(urEnqueueEventsWaitWithBarrier(loose, 0, nullptr, nullptr));
  const Event second = launch(loose, make_step(values.get(), 2));
  const ur_exp_enqueue_ext_properties_t low_power{UR_STRUCTURE_TYPE_EXP_ENQUEUE_EXT_PROPERTIES, nullptr,
                                                  UR_EXP_ENQUEUE_EXT_FLAG_LOW_POWER_EVENTS_SUPPORT};
  ok(urEnqueueEventsWaitWithBarrierExt(loose, &low_power, 1, second.list(), nullptr));
  launch(loose, make_step(values.get(), 1));
  ok(urQueueFinish(loose));
  EXPECT_EQ(read(values.get()), Words(count, 9 + 6 + 1));
}

TEST_F(Queues, AWaitWithNoListCoversAllEarlierWork) {
  const Queue loose = make_queue(out_of_order);
  std::array<Usm, 6> memories;
  std::array<Event, 6> launches;
  for (Usm& memory : memories) memory = upload(Words(count, 0), UR_USM_TYPE_SHARED);
  for (uint32_t i = 0; i < 6; ++i) launches[i] = launch(loose, make_step(memories[i].get(), i));
  Event all;
  ok(urEnqueueEventsWait(loose, 0, nullptr, all.out()));
  ok(urEventWait(1, all.list()));
  for (uint32_t i = 0; i < 6; ++i) {
    EXPECT_EQ(memories[i][count - 1], i);
    EXPECT_EQ(status(launches[i]), UR_EVENT_STATUS_COMPLETE);
  }
}

TEST_F(Queues, WaitForAnotherThatNobodyFlushes) {
  const Queue other = make_queue();
  const Usm values = upload(Words(count, 1));
  const Event first = launch(other, make_step(values.get(), 1));
  ok(urEnqueueEventsWait(queue, 1, first.list(), nullptr));
  EXPECT_EQ(read(values.get()), Words(count, 4));
}

TEST_F(Queues, ReadTheWaitListBeforeTheyStoreTheEventInTheSamePlace) {
  const Usm values = upload(Words(count, 1));
  const Event first = launch(make_queue(), make_step(values.get(), 1));
  ur_event_handle_t both = first;
  ok(urEnqueueEventsWaitWithBarrier(queue, 1, &both, &both));
  EXPECT_EQ(read(values.get()), Words(count, 4));
  ok(urEventRelease(both));
}

TEST_F(Queues, BecomeEmptyWithNoWaitAndTheResultsAreThere) {
  for (const ur_queue_flags_t flags : {0U, out_of_order}) {
    const Queue polled = make_queue(flags);
    const Usm values = upload(Words(count, 1), UR_USM_TYPE_SHARED);
    launch(polled, make_step(values.get(), 1));
    ok(urQueueFlush(polled));
    while (info<uint8_t>(urQueueGetInfo, polled, UR_QUEUE_INFO_EMPTY) == 0) std::this_thread::yield();
    EXPECT_EQ(values[0], 4U);
  }
}

TEST_F(Queues, RunTheirWorkAfterTheLastRelease) {
  const Usm values = upload(Words(count, 1), UR_USM_TYPE_SHARED);
  const Event done = launch(make_queue(), make_step(values.get(), 1));
  ok(urEventWait(1, done.list()));
  EXPECT_EQ(values[0], 4U);
}

TEST_F(Queues, TakeWorkFromSeveralThreads) {
  for (const ur_queue_flags_t flags : {0U, out_of_order}) {
    const Queue shared = make_queue(flags);
    std::vector<Usm> memories;
    std::vector<Kernel> steps;
    for (uint32_t i = 0; i < 4; ++i) {
      memories.push_back(upload(Words(count, 0)));
      steps.push_back(make_step(memories[i].get(), i));
    }
    {
      std::vector<std::jthread> threads;
      threads.reserve(steps.size());
      for (const Kernel& step : steps) {
        threads.emplace_back([&] {
          Event last;
          for (int i = 0; i < 5; ++i) last = launch(shared, step, count, last);
          ok(urEventWait(1, last.list()));
        });
      }
    }
    for (uint32_t i = 0; i < 4; ++i)
      EXPECT_EQ(read(memories[i].get()), Words(count, i * (81 + 27 + 9 + 3 + 1)));
  }
}

}  // namespace
}  // namespace capstan::ur_test
