// An imported event's status is the driver's, and an exported one is the driver's own.

#include "interop_case.hpp"

#include <capstan/opencl.hpp>
#ifdef WITH_LEVEL_ZERO
#include <capstan/level_zero.hpp>
#endif

namespace capstan::interop {
namespace {

TEST_F(Interop, AnEventSubmittedBeforeItsImportCompletesWithItsCommand) {
  const std::span words = device_words(0);
  Raw gate = driver.make_gate();
  const Event event = borrow_event(driver.fill_with_event(driver.make_queue({}), words, 7, gate));
  EXPECT_FALSE(event.query());
  EXPECT_FALSE(event.wait_for(std::chrono::milliseconds{1}));
  driver.open(gate);
  event.wait();
  EXPECT_TRUE(event.query());
  EXPECT_TRUE(all_are(bench.read(words), 7));
}

TEST_F(Interop, AnEventCompleteBeforeItsImportIsCompleteAtOnce) {
  Raw handle = driver.fill_with_event(driver.make_queue({}), device_words(0), 7, nullptr);
  driver.wait(handle);
  EXPECT_TRUE(borrow_event(handle).query());
  EXPECT_TRUE(borrow_event(handle).wait_for({}));
}

TEST_F(Interop, AnImportedEventEndsAlthoughNobodyFlushedItsQueue) {
  const std::span words = device_words(0);
  Raw raw_queue = driver.make_queue({});
  const Event polled = borrow_event(driver.fill_with_event(raw_queue, words, 1, nullptr));
  conformance::poll_until([&] { return polled.query(); });

  bench.add(queue, words, 2, conformance::Route::argument,
            {.after = {borrow_event(driver.fill_with_event(raw_queue, words, 40, nullptr))}});
  queue.finish();
  EXPECT_TRUE(all_are(bench.read(words), 42));
}

TEST_F(Interop, AnImportedUserEventHoldsBackQueuesOfAnyContextAndBackend) {
  std::vector<Device> waiters{device, foreign.device};
  for (const Device& other : Device::all()) {
    if (other.backend() != device.backend() && waiters.size() == 2)
      waiters.push_back(Context{other}.devices().front());
  }
  for (const Device& waiter : waiters) {
    Raw gate = driver.make_gate();
    const Event event = borrow_event(gate);
    const Queue waiting{waiter};
    const conformance::Gate ran;
    waiting.wait(event);
    waiting.callback([ran] { ran.open(); });
    EXPECT_FALSE(waiting.record().wait_for(std::chrono::milliseconds{5}));
    EXPECT_FALSE(event.query());
    EXPECT_FALSE(ran.is_open());
    driver.open(gate);
    EXPECT_TRUE(event.query());
    waiting.finish();
    EXPECT_TRUE(ran.is_open());
  }
}

TEST_F(Interop, AnImportedEventOfAFailedCommandThrows) {
  if (simulator == nullptr || !on_opencl) GTEST_SKIP() << conformance::needs_coarse;
  auto* const raw_queue = static_cast<cl_command_queue>(driver.make_queue({}));
  auto* const kernel = static_cast<cl_kernel>(driver.make_kernel(driver.make_program()));
  driver.set_argument(kernel, device_words(0).data());
  const std::size_t one = 1;
  cl_event handle = nullptr;
  simulator->fail_next_launch();
  ASSERT_EQ(clEnqueueNDRangeKernel(raw_queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, &handle),
            CL_SUCCESS);

  const Event event = opencl::import_event(device, handle, Ownership::adopt);
  EXPECT_ERROR(Errc::execution_failed, event.wait());
  EXPECT_ERROR(Errc::execution_failed, event.query());
  EXPECT_ERROR(Errc::execution_failed, borrow_event(handle).query());
  queue.wait(event);
  EXPECT_ERROR(Errc::execution_failed, queue.finish());
  EXPECT_TRUE(bench.is_usable(queue));
}

TEST_F(Interop, AnImportedUserEventThatFailsThrows) {
  if (simulator == nullptr || !on_opencl) GTEST_SKIP() << conformance::needs_coarse;
  Raw gate = driver.make_gate();
  const Event event = borrow_event(gate);
  EXPECT_FALSE(event.query());
  ASSERT_EQ(clSetUserEventStatus(static_cast<cl_event>(gate), CL_OUT_OF_RESOURCES), CL_SUCCESS);
  EXPECT_EQ(simulator->take_violations().size(), 1U) << "the driver warns of failing a user event";
  EXPECT_TRUE(conformance::error_of([&] { event.wait(); }));
  EXPECT_TRUE(conformance::error_of([&] { static_cast<void>(event.query()); }));
}

#ifdef WITH_LEVEL_ZERO
TEST_F(Interop, AResetShowsInAnImportedEvent) {
  if (on_opencl) GTEST_SKIP() << "needs Level Zero";
  Raw gate = driver.make_gate();
  const Event event = borrow_event(gate);
  for (int round = 0; round < 2; ++round) {
    EXPECT_FALSE(event.query());
    queue.wait(event);
    EXPECT_FALSE(queue.record().wait_for(std::chrono::milliseconds{5}));
    driver.open(gate);
    event.wait();
    queue.finish();
    EXPECT_TRUE(event.query());
    ASSERT_EQ(zeEventHostReset(static_cast<ze_event_handle_t>(gate)), ZE_RESULT_SUCCESS);
  }
}
#endif

TEST_F(Interop, RecordingAnImportedEventMakesItNativeAndLeavesTheHandleAlone) {
  Raw gate = driver.make_gate();
  Event event = borrow_event(gate);
  queue.record(event);
  event.wait();
  EXPECT_FALSE(event.is_imported());
  EXPECT_EQ(event.command_type().value(), CommandType::marker);
  EXPECT_FALSE(borrow_event(gate).query());
  driver.open(gate);
}

TEST_F(Interop, NativeWorkCanWaitForAnExportedEvent) {
  const std::span words = device_words(0);
  Event filled;
  queue.fill(words.data(), 1, words.size(), {.signal = &filled});
  queue.flush();
  driver.wait(driver.fill_with_event(driver.make_queue({}), words, 2, driver.native(filled).value()));
  EXPECT_TRUE(filled.query());
  EXPECT_TRUE(all_are(bench.read(words), 2));
}

TEST_F(Interop, AnEventWithoutAHandleSaysWhy) {
  EXPECT_EQ(code_of(driver.native(Event{})), Errc::unsupported_query);
  EXPECT_EQ(code_of(driver.native(UserEvent{})), Errc::unsupported_query);
  EXPECT_EQ(code_of(Event{}.queue()), Errc::unsupported_query);
  EXPECT_EQ(code_of(Event{}.backend()), Errc::unsupported_query);
  EXPECT_EQ(code_of(Event{}.command_type()), Errc::unsupported_query);

  const std::span words = device_words(0);
  Hold hold{queue, Obstacle::callback};
  Event filled;
  queue.fill(words.data(), 1, words.size(), {.signal = &filled});
  EXPECT_EQ(code_of(driver.native(filled)), Errc::not_ready);
  hold.release();
  filled.wait();
  EXPECT_TRUE(borrow_event(driver.native(filled).value()).query());
}

}  // namespace
}  // namespace capstan::interop
