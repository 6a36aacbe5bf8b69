#include "drivers/coarse/tests/fixture.hpp"

#include <algorithm>
#include <thread>

namespace capstan::sim::test {
namespace {

using namespace std::chrono_literals;

TEST_F(Coarse, CallsAndEventsAreCounted) {
  const auto markers = control->calls("clEnqueueMarkerWithWaitList");
  const auto total = control->total_calls();
  const auto events = control->events_created();
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr));
  marker(queue);
  make_gate();
  EXPECT_EQ(control->calls("clEnqueueMarkerWithWaitList"), markers + 2);
  EXPECT_EQ(control->total_calls(), total + 3);
  EXPECT_EQ(control->events_created(), events + 2);
  EXPECT_EQ(std::ranges::count(control->call_names(), "clCreateUserEvent"), 1);
}

TEST_F(Coarse, ANamedCallFailsOnRequest) {
  control->fail_call("clFlush", 2, CL_OUT_OF_RESOURCES, 2);
  EXPECT_CL(clFlush(queue));
  EXPECT_FALSE(control->failure_fired());
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_RESOURCES);
  EXPECT_CL(clFlush(queue));
  EXPECT_TRUE(control->failure_fired());
}

TEST_F(Coarse, TheNthCallThatCanFailFailsOnRequest) {
  control->fail_nth_call(2);
  EXPECT_CL(clRetainContext(context));
  EXPECT_CL(clReleaseContext(context));
  EXPECT_NE(allocate(), nullptr);
  EXPECT_EQ(allocate(), nullptr);
  EXPECT_NE(allocate(), nullptr);
}

TEST_F(Coarse, CallsInARowFailAndTheDeviceIsLostAtACallOnRequest) {
  control->fail_nth_call(1, 2);
  control->lose_device_at_call(4);
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_HOST_MEMORY);
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_HOST_MEMORY);
  cl_event pending = marker(queue);
  EXPECT_FALSE(control->is_idle());
  EXPECT_LT(status_of(pending), 0);
  EXPECT_TRUE(control->is_idle());
  control->restore_device();
}

TEST_F(Coarse, AFailedLaunchFailsWhatWaitsOnIt) {
  int* data = allocate();
  cl_kernel kernel = make_kernel("increment", {data});
  control->fail_next_launch();
  cl_event failed = launch(kernel);
  cl_event dependant = marker(queue, {failed});
  launch(kernel);
  EXPECT_EQ(read(data), 1);
  EXPECT_LT(status_of(failed), 0);
  EXPECT_LT(status_of(dependant), 0);
}

TEST_F(Coarse, ALostDeviceWakesWaitersAndStaysLostForOldContexts) {
  cl_event blocked = marker(queue, {make_gate()});
  cl_event unflushed = marker(other_queue);
  std::thread waiter([&] { EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES); });
  while (status_of(blocked) == CL_QUEUED) std::this_thread::yield();
  control->lose_device();
  waiter.join();
  EXPECT_LT(status_of(blocked), 0);
  EXPECT_LT(status_of(unflushed), 0);

  control->restore_device();
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr), CL_OUT_OF_RESOURCES);
  cl_context fresh = clCreateContext(nullptr, 1, devices.data(), nullptr, nullptr, nullptr);
  cl_command_queue working = clCreateCommandQueueWithProperties(fresh, devices[0], nullptr, nullptr);
  EXPECT_CL(wait(marker(working)));
  EXPECT_CL(clReleaseCommandQueue(working));
  EXPECT_CL(clReleaseContext(fresh));
}

TEST_F(Coarse, LiveObjectsAreCountedByKind) {
  void* pointer = clSVMAlloc(context, 0, 4, 0);
  EXPECT_EQ(control->live_objects().describe(), "allocation: 1, context: 1, queue: 2");
  EXPECT_FALSE(control->wait_until_live_objects(3, 0ms));
  std::thread releaser([&] { clSVMFree(context, pointer); });
  EXPECT_TRUE(control->wait_until_live_objects(3, 1min));
  releaser.join();
}

TEST_F(Coarse, ThePriorityOfTheLastQueueIsVisible) {
  EXPECT_EQ(control->last_queue_priority(), std::nullopt);
  const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, 0};
  make_queue(devices[0], properties.data());
  EXPECT_EQ(control->last_queue_priority(), QueuePriority::high);
}

}  // namespace
}  // namespace capstan::sim::test
