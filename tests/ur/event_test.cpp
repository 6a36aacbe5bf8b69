#include "support/contract.hpp"

#include <functional>
#include <semaphore>
#include <thread>

namespace capstan::ur_test {
namespace {

class Events : public Contract {
 protected:
  static uint64_t time(ur_event_handle_t event, ur_profiling_info_t moment) {
    return info<uint64_t>(urEventGetProfilingInfo, event, moment);
  }

  /// Enqueues one command of each type on `on`, and gives each event to `check`.
  void for_each_command(ur_queue_handle_t on, const std::function<void(ur_command_t, const Event&)>& check) {
    const Buffer a = make_buffer(counting(count));
    const Buffer b = make_buffer(counting(count));
    const Usm memory = upload(counting(count), UR_USM_TYPE_SHARED);
    Words host(count);
    void* const usm = memory.get();
    void* mapped = nullptr;
    const uint32_t pattern = 7;
    const ur_rect_offset_t origin{};
    const ur_rect_region_t box{8, 2, 2};
    Event event;
    const auto made = [&](ur_command_t type, ur_result_t result) {
      SCOPED_TRACE("command " + std::to_string(type));
      ASSERT_EQ(result, UR_RESULT_SUCCESS);
      if (type == UR_COMMAND_USM_FILL_2D || type == UR_COMMAND_USM_MEMCPY_2D) Session::excuse(event);
      ok(urEventWait(1, event.list()));
      check(type, event);
    };

    event = launch(on, make_step(usm, 1));
    made(UR_COMMAND_KERNEL_LAUNCH, UR_RESULT_SUCCESS);
    made(UR_COMMAND_EVENTS_WAIT, urEnqueueEventsWait(on, 0, nullptr, event.out()));
    made(UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, urEnqueueEventsWaitWithBarrier(on, 0, nullptr, event.out()));
    made(UR_COMMAND_MEM_BUFFER_READ,
         urEnqueueMemBufferRead(on, a, false, 0, size, host.data(), 0, nullptr, event.out()));
    made(UR_COMMAND_MEM_BUFFER_WRITE,
         urEnqueueMemBufferWrite(on, a, false, 0, size, host.data(), 0, nullptr, event.out()));
    made(UR_COMMAND_MEM_BUFFER_READ_RECT,
         urEnqueueMemBufferReadRect(on, a, false, origin, origin, box, 16, 64, 0, 0, host.data(), 0, nullptr,
                                    event.out()));
    made(UR_COMMAND_MEM_BUFFER_WRITE_RECT,
         urEnqueueMemBufferWriteRect(on, a, false, origin, origin, box, 16, 64, 0, 0, host.data(), 0, nullptr,
                                     event.out()));
    made(UR_COMMAND_MEM_BUFFER_COPY, urEnqueueMemBufferCopy(on, a, b, 0, 0, size, 0, nullptr, event.out()));
    made(UR_COMMAND_MEM_BUFFER_COPY_RECT,
         urEnqueueMemBufferCopyRect(on, a, b, origin, origin, box, 16, 64, 0, 0, 0, nullptr, event.out()));
    made(UR_COMMAND_MEM_BUFFER_FILL,
         urEnqueueMemBufferFill(on, a, &pattern, 4, 0, size, 0, nullptr, event.out()));
    for (const ur_map_flags_t flags :
         {UR_MAP_FLAG_READ, UR_MAP_FLAG_WRITE, UR_MAP_FLAG_WRITE_INVALIDATE_REGION}) {
      made(UR_COMMAND_MEM_BUFFER_MAP,
           urEnqueueMemBufferMap(on, a, false, flags, 0, size, 0, nullptr, event.out(), &mapped));
      made(UR_COMMAND_MEM_UNMAP, urEnqueueMemUnmap(on, a, mapped, 0, nullptr, event.out()));
    }
    made(UR_COMMAND_USM_FILL, urEnqueueUSMFill(on, usm, 4, &pattern, size, 0, nullptr, event.out()));
    made(UR_COMMAND_USM_FILL, urEnqueueUSMFill(on, usm, 3, &pattern, 30, 0, nullptr, event.out()));
    made(UR_COMMAND_USM_MEMCPY,
         urEnqueueUSMMemcpy(on, false, usm, host.data(), size, 0, nullptr, event.out()));
    made(UR_COMMAND_USM_PREFETCH, urEnqueueUSMPrefetch(on, usm, size, 0, 0, nullptr, event.out()));
    made(UR_COMMAND_USM_ADVISE, urEnqueueUSMAdvise(on, usm, size, UR_USM_ADVICE_FLAG_DEFAULT, event.out()));
    made(UR_COMMAND_USM_FILL_2D, urEnqueueUSMFill2D(on, usm, 16, 4, &pattern, 8, 2, 0, nullptr, event.out()));
    made(UR_COMMAND_USM_MEMCPY_2D,
         urEnqueueUSMMemcpy2D(on, false, usm, 16, host.data(), 8, 8, 2, 0, nullptr, event.out()));
    made(UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP,
         urEnqueueUSMDeviceAllocExp(on, nullptr, size, nullptr, 0, nullptr, &mapped, event.out()));
    made(UR_COMMAND_ENQUEUE_USM_FREE_EXP, urEnqueueUSMFreeExp(on, nullptr, mapped, 0, nullptr, event.out()));
  }
};

TEST_F(Events, NameTheirCommandQueueAndContext) {
  for_each_command(queue, [&](ur_command_t type, const Event& event) {
    EXPECT_EQ(info<ur_command_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_TYPE), type);
    EXPECT_EQ(info<ur_queue_handle_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_QUEUE), queue.get());
    EXPECT_EQ(info<ur_context_handle_t>(urEventGetInfo, event, UR_EVENT_INFO_CONTEXT), context.get());
    EXPECT_EQ(status(event), UR_EVENT_STATUS_COMPLETE);
    size_t bytes = 0;
    EXPECT_EQ(urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_QUEUED, 0, nullptr, &bytes),
              UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
  });
}

TEST_F(Events, OfAProfilingQueueHaveTimesInOrder) {
  for_each_command(make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE), [](ur_command_t, const Event& event) {
    uint64_t earlier = 1;
    for (const auto moment :
         {UR_PROFILING_INFO_COMMAND_QUEUED, UR_PROFILING_INFO_COMMAND_SUBMIT, UR_PROFILING_INFO_COMMAND_START,
          UR_PROFILING_INFO_COMMAND_END, UR_PROFILING_INFO_COMMAND_COMPLETE}) {
      const uint64_t later = time(event, moment);
      EXPECT_LE(std::exchange(earlier, later), later) << "moment " << moment;
    }
  });
}

// SYCL takes a command's submission time from the device's clock.
TEST_F(Events, AreTimedByTheDevicesClock) {
  const Usm values = upload(counting(count));
  const Kernel step = make_step(values.get(), 1);
  uint64_t before = 0;
  uint64_t after = 0;
  ok(urDeviceGetGlobalTimestamps(device, &before, nullptr));
  const Event done = launch(make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE), step);
  ok(urEventWait(1, done.list()));
  ok(urDeviceGetGlobalTimestamps(device, &after, nullptr));
  EXPECT_LE(before, time(done, UR_PROFILING_INFO_COMMAND_START));
  // The adapter's reading may lag, but not by as much as two clocks' origins differ.
  EXPECT_LE(time(done, UR_PROFILING_INFO_COMMAND_END), after + 1'000'000'000);
}

TEST_F(Events, TellOneTimeOfQueuingWhilePendingAndAfterEvenWithTheirQueueReleased) {
  const Usm values = upload(counting(count));
  const Event pending = launch(make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE), make_step(values.get(), 1));
  const uint64_t queued = time(pending, UR_PROFILING_INFO_COMMAND_QUEUED);
  EXPECT_GT(queued, 0U);
  ok(urEventWait(1, pending.list()));
  EXPECT_EQ(time(pending, UR_PROFILING_INFO_COMMAND_QUEUED), queued);
  EXPECT_LE(queued, time(pending, UR_PROFILING_INFO_COMMAND_START));
}

TEST_F(Events, ThatRecordATimestampAreTimedOnAnyQueue) {
  for (const ur_queue_flags_t flags : {0U, ur_queue_flags_t{UR_QUEUE_FLAG_PROFILING_ENABLE}}) {
    const Queue on = make_queue(flags);
    const Usm values = upload(counting(count));
    Event first;
    Event second;
    ok(urEnqueueTimestampRecordingExp(on, false, 0, nullptr, first.out()));
    const Event between = launch(on, make_step(values.get(), 1));
    ok(urEnqueueTimestampRecordingExp(on, true, 0, nullptr, second.out()));

    EXPECT_EQ(status(between), UR_EVENT_STATUS_COMPLETE);
    EXPECT_EQ(info<ur_command_t>(urEventGetInfo, first, UR_EVENT_INFO_COMMAND_TYPE),
              UR_COMMAND_TIMESTAMP_RECORDING_EXP);
    EXPECT_GT(time(first, UR_PROFILING_INFO_COMMAND_QUEUED), 0U);
    EXPECT_EQ(time(first, UR_PROFILING_INFO_COMMAND_QUEUED), time(first, UR_PROFILING_INFO_COMMAND_SUBMIT));
    EXPECT_LE(time(first, UR_PROFILING_INFO_COMMAND_SUBMIT), time(first, UR_PROFILING_INFO_COMMAND_START));
    EXPECT_EQ(time(first, UR_PROFILING_INFO_COMMAND_START), time(first, UR_PROFILING_INFO_COMMAND_END));
    EXPECT_LT(time(first, UR_PROFILING_INFO_COMMAND_END), time(second, UR_PROFILING_INFO_COMMAND_END));
  }
}

TEST_F(Events, CountTheirReferences) {
  Event event;
  ok(urEnqueueEventsWait(queue, 0, nullptr, event.out()));
  ok(urQueueFinish(queue));
  expect_counted(event.get(), urEventRetain, urEventRelease, urEventGetInfo, UR_EVENT_INFO_REFERENCE_COUNT);
}

TEST_F(Events, CompleteByPollingAloneAndTheResultsAreThere) {
  const Usm values = upload(Words(count, 1), UR_USM_TYPE_SHARED);
  const Kernel step = make_step(values.get(), 1);
  const Event done = launch(queue, step, count, launch(make_queue(), step));
  while (status(done) != UR_EVENT_STATUS_COMPLETE) std::this_thread::yield();
  EXPECT_EQ(values[0], 13U);
}

TEST_F(Events, OfSeveralContextsGoInOneWait) {
  const Context other_context = make_context({&device, 1});
  Queue other_queue;
  ok(urQueueCreate(other_context, device, nullptr, other_queue.out()));
  Event here;
  Event there;
  ok(urEnqueueEventsWait(queue, 0, nullptr, here.out()));
  ok(urEnqueueEventsWait(other_queue, 0, nullptr, there.out()));
  const std::array both{here.get(), there.get()};
  ok(urEventWait(2, both.data()));
  for (ur_event_handle_t event : both) EXPECT_EQ(status(event), UR_EVENT_STATUS_COMPLETE);
}

TEST_F(Events, ThatAreCompleteCallBackAtOnceWithTheStatusAskedFor) {
  Event event;
  ok(urEnqueueEventsWait(queue, 0, nullptr, event.out()));
  ok(urEventWait(1, event.list()));
  using Calls = std::vector<std::pair<ur_event_handle_t, ur_execution_info_t>>;
  const auto note = [](ur_event_handle_t of, ur_execution_info_t reached, void* data) {
    static_cast<Calls*>(data)->emplace_back(of, reached);
  };
  Calls calls;
  Calls expected;
  for (const auto reached :
       {UR_EXECUTION_INFO_SUBMITTED, UR_EXECUTION_INFO_RUNNING, UR_EXECUTION_INFO_COMPLETE}) {
    ok(urEventSetCallback(event, reached, note, &calls));
    expected.emplace_back(event, reached);
  }
  EXPECT_EQ(calls, expected);
}

TEST_F(Events, CallBackThoughNobodyWaitsOrKeepsThem) {
  const Usm values = upload(Words(count, 1), UR_USM_TYPE_SHARED);
  static std::binary_semaphore called{0};  // Outlives the release, which may still be returning.
  const auto signal = [](ur_event_handle_t, ur_execution_info_t, void*) { called.release(); };
  ok(urEventSetCallback(launch(queue, make_step(values.get(), 1)), UR_EXECUTION_INFO_COMPLETE, signal,
                        nullptr));
  ok(urQueueFlush(queue));
  called.acquire();
  EXPECT_EQ(values[0], 4U);
}

TEST_F(Events, ThatAreNotTimedSaySoBeforeAnythingElse) {
  Event event;
  ok(urEnqueueEventsWait(queue, 0, nullptr, event.out()));
  EXPECT_EQ(
      urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_QUEUED, sizeof(uint64_t), nullptr, nullptr),
      UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
}

}  // namespace
}  // namespace capstan::ur_test
