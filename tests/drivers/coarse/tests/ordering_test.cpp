#include "drivers/coarse/tests/fixture.hpp"

#include <future>
#include <thread>

namespace capstan::sim::test {
namespace {

TEST_F(Coarse, NothingRunsBeforeItsOwnQueueIsFlushed) {
  std::promise<cl_int> called;
  cl_event first = marker(queue);
  const auto notify = [](cl_event, cl_int status, void* promise) {
    std::promise(std::move(*static_cast<std::promise<cl_int>*>(promise))).set_value(status);
  };
  auto result = called.get_future();
  EXPECT_CL(clSetEventCallback(first, CL_COMPLETE, notify, &called));
  EXPECT_CL(wait(marker(other_queue)));
  cl_event second = marker(other_queue, {first});
  EXPECT_CL(clFlush(other_queue));
  EXPECT_EQ(status_of(first), CL_QUEUED);
  EXPECT_EQ(status_of(second), CL_SUBMITTED);
  EXPECT_CL(clFlush(queue));
  EXPECT_EQ(result.get(), CL_COMPLETE);
  EXPECT_CL(wait(second));
}

TEST_F(Coarse, ReleasingAQueueFlushesIt) {
  cl_command_queue brief = clCreateCommandQueueWithProperties(context, devices[0], nullptr, nullptr);
  cl_event event = marker(brief);
  EXPECT_CL(clReleaseCommandQueue(brief));
  EXPECT_NE(status_of(event), CL_QUEUED);
  EXPECT_CL(wait(event));
}

TEST_F(Coarse, AWaitThatDependsOnAnUnflushedQueueIsReportedAndEnds) {
  EXPECT_CL(wait(marker(other_queue, {marker(queue)})));
  expect_violation("never flushed");
}

TEST_F(Coarse, ACopyReadsHostMemoryWhenItRuns) {
  int* data = allocate();
  int host = 1;
  EXPECT_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, data, &host, sizeof host, 0, nullptr, nullptr));
  host = 2;
  EXPECT_EQ(read(data), 2);
}

TEST_F(Coarse, TenThousandGatesHoldUpOnlyTheirOwnQueue) {
  std::vector<cl_event> gates(10'000);
  cl_event last = nullptr;
  for (cl_event& gate : gates) {
    gate = make_gate();
    last = marker(queue, {gate});
    EXPECT_CL(clFlush(queue));
  }
  for (std::size_t i = 1; i < gates.size(); ++i) EXPECT_CL(clSetUserEventStatus(gates[i], CL_COMPLETE));
  EXPECT_CL(wait(marker(other_queue)));
  EXPECT_EQ(status_of(last), CL_SUBMITTED);
  EXPECT_CL(clSetUserEventStatus(gates[0], CL_COMPLETE));
  EXPECT_CL(wait(last));
}

TEST_F(Coarse, ALongKernelHoldsUpNeitherCopiesNorKernelsOfOtherQueues) {
  int* flag = allocate();
  cl_kernel raise_flag = make_kernel("increment", {flag});
  cl_event spinning = launch(make_kernel("spin", {flag}));
  EXPECT_CL(clFlush(queue));
  while (status_of(spinning) == CL_SUBMITTED) std::this_thread::yield();
  std::swap(queue, other_queue);
  EXPECT_EQ(read(flag), 0);
  EXPECT_CL(wait(launch(raise_flag)));
  EXPECT_CL(wait(spinning));
}

TEST_F(Coarse, FailingAUserEventIsAViolation) {
  cl_event gate = make_gate();
  cl_event behind = marker(queue, {gate});
  EXPECT_CL(clSetUserEventStatus(gate, -1));
  expect_violation("set to a failure");
  EXPECT_EQ(wait(behind), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Coarse, DroppingAnAwaitedUserEventAndThenUsingItAreViolations) {
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event behind = marker(queue, {gate});
  EXPECT_CL(clReleaseEvent(gate));
  expect_violation("commands wait on");
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_EVENT);
  expect_violation("bad or released event");
  EXPECT_NE(wait(behind), CL_SUCCESS);
}

TEST_F(Coarse, AHandleOfTheWrongKindIsAViolation) {
  EXPECT_EQ(clFlush(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
  expect_violation("bad or released queue");
}

TEST_F(Coarse, OnlyFinishedCommandsOfAProfilingQueueHaveTimes) {
  const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_event timed = marker(make_queue(devices[0], properties.data()));
  cl_event untimed = marker(queue);
  cl_ulong time = 0;
  const auto query = [&](cl_event event, cl_profiling_info name) {
    return clGetEventProfilingInfo(event, name, sizeof time, &time, nullptr);
  };
  EXPECT_EQ(query(timed, CL_PROFILING_COMMAND_QUEUED), CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_CL(wait(timed));
  EXPECT_CL(wait(untimed));
  EXPECT_EQ(query(untimed, CL_PROFILING_COMMAND_END), CL_PROFILING_INFO_NOT_AVAILABLE);
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    const cl_ulong before = std::max<cl_ulong>(time, 1);
    EXPECT_CL(query(timed, name));
    EXPECT_GE(time, before);
  }
}

}  // namespace
}  // namespace capstan::sim::test
