// Rules 1 to 5: scopes, reuse, lifetimes, pools and counter-based events.

#include "drivers/level_zero/tests/fixture.hpp"

namespace capstan::sim::test {
namespace {

using Rule1 = LevelZero;

TEST_F(Rule1, TheHostSeesAKernelsResultsOnlyAfterASignalWithHostScope) {
  for (const ze_memory_type_t type : {ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_SHARED}) {
    for (const ze_event_scope_flags_t scope : {0U, 0U + ZE_EVENT_SCOPE_FLAG_DEVICE}) {
      int* data = allocate(type);
      *data = 0;
      Event done = event_of(make_pool(), scope);
      EXPECT_ZE(launch(list, make_kernel("store", data, 42), done));
      EXPECT_ZE(wait(done));
      EXPECT_NE(*data, 42) << "memory type " << type << ", scope " << scope;
      EXPECT_ZE(finish(list));
      EXPECT_EQ(*data, 42);
    }
  }
}

TEST_F(Rule1, TheHostSeesACopyOnlyAfterASignalWithHostScope) {
  int* source = allocate();
  write(source, {42});
  int pageable = 0;
  for (int* target : {allocate(ZE_MEMORY_TYPE_HOST), &pageable}) {
    *target = 0;
    Event done = event_of(make_pool(), 0);
    EXPECT_ZE(copy(list, target, source, sizeof(int), done));
    EXPECT_ZE(wait(done));
    EXPECT_NE(*target, 42);
    EXPECT_ZE(finish(list));
    EXPECT_EQ(*target, 42);
  }
}

TEST_F(Rule1, HostScopeOnTheCommandItselfIsEnough) {
  int* data = allocate(ZE_MEMORY_TYPE_HOST);
  Event done = make_event();
  EXPECT_ZE(launch(list, make_kernel("store", data, 42), done));
  EXPECT_ZE(wait(done));
  EXPECT_EQ(*data, 42);
}

TEST_F(Rule1, AnEventThatIsNotHostVisibleServesOnlyDevices) {
  Event hidden = event_of(make_pool(0), ZE_EVENT_SCOPE_FLAG_DEVICE);
  EXPECT_ZE(barrier(list, hidden));
  EXPECT_ZE(barrier(other_list, nullptr, {hidden}));
  EXPECT_ZE(finish(other_list));
  expect_no_violation();
  expect_refusal(wait(hidden), 1);
  expect_refusal(zeEventQueryStatus(hidden), 1);
}

using Rule2 = LevelZero;

TEST_F(Rule2, AnEventStaysSignalledUntilItIsResetAndThenServesAgain) {
  Event event = make_event();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(zeEventQueryStatus(event), ZE_RESULT_NOT_READY);
    EXPECT_ZE(barrier(list, event));
    for (int waiter = 0; waiter < 2; ++waiter) {
      EXPECT_ZE(barrier(other_list, nullptr, {event}));
      EXPECT_ZE(finish(other_list));
      EXPECT_ZE(zeEventQueryStatus(event));
    }
    EXPECT_ZE(zeEventHostReset(event));
  }
}

TEST_F(Rule2, AResetByTheHostBeforeAWaiterHasFinishedIsCaught) {
  Event event = make_gate();
  EXPECT_ZE(zeEventHostSignal(event));
  EXPECT_ZE(barrier(list, nullptr, {make_gate(), event}));
  zeEventHostReset(event);
  expect_rule(2);
}

TEST_F(Rule2, AResetByADeviceBeforeAWaiterHasFinishedIsCaught) {
  Event event = make_gate();
  EXPECT_ZE(zeEventHostSignal(event));
  EXPECT_ZE(barrier(list, nullptr, {make_gate(), event}));
  zeCommandListAppendEventReset(other_list, event);
  finish(other_list);
  expect_rule(2);
}

TEST_F(Rule2, AResetBeforeTheSignalIsCaught) {
  Event event = make_event();
  EXPECT_ZE(barrier(list, event, {make_gate()}));
  zeEventHostReset(event);
  expect_rule(2);
}

TEST_F(Rule2, ReuseWithoutAResetIsCaught) {
  Event event = make_event();
  EXPECT_ZE(barrier(list, event));
  EXPECT_ZE(wait(event));
  barrier(list, event);
  finish(list);
  expect_rule(2);
}

/// A launch that is held back by a gate, and everything that it uses.
class Rule3 : public LevelZero {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(LevelZero::SetUp());
    data = allocate();
    kernel = make_kernel("store", data, 1);
    module = made.module;
    pool = make_pool();
    done = event_of(pool);
    gate = make_gate();
    awaited = make_gate();
    EXPECT_ZE(zeEventHostSignal(awaited));
    EXPECT_ZE(launch(list, kernel, done, {gate, awaited}));
  }

  void let_it_finish() {
    EXPECT_ZE(zeEventHostSignal(gate));
    EXPECT_ZE(wait(done));
  }

  void expect_caught_destroying(const void* handle) {
    EXPECT_NE(destroy(handle), ZE_RESULT_SUCCESS);
    expect_rule(3);
  }

  int* data = nullptr;
  Kernel kernel = nullptr;
  ze_module_handle_t module = nullptr;
  ze_event_pool_handle_t pool = nullptr;
  Event done = nullptr;
  Event gate = nullptr;
  Event awaited = nullptr;
};

TEST_F(Rule3, EverythingMayBeDestroyedInOrderOnceTheWorkHasFinished) {
  let_it_finish();
  for (const void* handle : std::vector<const void*>{data, kernel, module, awaited, done, pool, list}) {
    EXPECT_ZE(destroy(handle));
  }
}

TEST_F(Rule3, DestroyingAPoolBeforeItsEventIsCaught) {
  let_it_finish();
  expect_caught_destroying(pool);
}

TEST_F(Rule3, DestroyingAModuleBeforeItsKernelIsCaught) {
  let_it_finish();
  expect_caught_destroying(module);
}

TEST_F(Rule3, DestroyingAnAwaitedEventIsCaught) { expect_caught_destroying(awaited); }
TEST_F(Rule3, DestroyingAnEventThatWillBeSignalledIsCaught) { expect_caught_destroying(done); }
TEST_F(Rule3, DestroyingAKernelInUseIsCaught) { expect_caught_destroying(kernel); }
TEST_F(Rule3, DestroyingAListInUseIsCaught) { expect_caught_destroying(list); }
TEST_F(Rule3, DestroyingAContextInUseIsCaught) { expect_caught_destroying(context); }

TEST_F(Rule3, FreeingMemoryInUseIsCaughtAndDoesNotWait) {
  destroy(data);
  EXPECT_EQ(zeEventQueryStatus(done), ZE_RESULT_NOT_READY);
  EXPECT_ZE(zeEventHostSignal(gate));
  finish(list);
  expect_rule(3);
}

using Rule4 = LevelZero;

TEST_F(Rule4, EveryIndexOfAPoolServesAndServesAgainOnceItIsFree) {
  ze_event_pool_handle_t pool = make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 2);
  EXPECT_ZE(try_event(pool, 0));
  EXPECT_ZE(try_event(pool, 1));
  EXPECT_ZE(destroy(made.event));
  EXPECT_ZE(try_event(pool, 1));
}

TEST_F(Rule4, AnIndexInUseIsCaught) {
  ze_event_pool_handle_t pool = make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 2);
  EXPECT_ZE(try_event(pool, 1));
  try_event(pool, 1);
  expect_rule(4);
}

TEST_F(Rule4, AnIndexOutOfRangeIsCaught) {
  try_event(make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 2), 2);
  expect_rule(4);
}

TEST_F(Rule4, AnEventServesTheDevicesOfItsPoolAndTheirSubDevices) {
  Event event = event_of(make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1, {devices[0], devices[1]}));
  List on_part = make_list(enumerate(zeDeviceGetSubDevices, devices[0]).at(1));
  EXPECT_ZE(barrier(make_list(devices[1]), event));
  EXPECT_ZE(barrier(on_part, nullptr, {event}));
  EXPECT_ZE(finish(on_part));
}

TEST_F(Rule4, ASignalOrAWaitOnAnotherDeviceIsCaught) {
  Event event = event_of(make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1, {devices[1]}));
  barrier(list, event);
  expect_rule(4);
  EXPECT_ZE(zeEventHostSignal(event));
  barrier(list, nullptr, {event});
  expect_rule(4);
}

class Rule5 : public LevelZero {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(LevelZero::SetUp());
    if (is_old_profile()) GTEST_SKIP() << "the old profile has no counter-based events";
    const struct {
      std::uint32_t stype = counter_based_pool_stype;
      const void* next = nullptr;
      std::uint32_t flags = 1;  // For immediate lists.
    } counter_based;
    counter = event_of(make_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1, {}, &counter_based));
    in_order = make_list(devices[0], in_order_flag);
  }

  Event counter = nullptr;
  List in_order = nullptr;
};

TEST_F(Rule5, ACounterBasedEventFollowsItsLatestCommandWithNoReset) {
  for (int round = 0; round < 2; ++round) {
    Event gate = make_gate();
    EXPECT_ZE(barrier(in_order, counter, {gate}));
    EXPECT_EQ(zeEventQueryStatus(counter), ZE_RESULT_NOT_READY);
    EXPECT_ZE(zeEventHostSignal(gate));
    EXPECT_ZE(wait(counter));
  }
}

TEST_F(Rule5, ACounterBasedEventStartsCompleteAndSoHoldsNothingBack) {
  EXPECT_ZE(zeEventQueryStatus(counter));
  EXPECT_ZE(barrier(in_order, nullptr, {counter}));
  EXPECT_ZE(finish(in_order));
}

TEST_F(Rule5, ASignalOrAResetByTheHostIsCaught) {
  zeEventHostSignal(counter);
  expect_rule(5);
  zeEventHostReset(counter);
  expect_rule(5);
}

TEST_F(Rule5, AResetByADeviceIsCaught) {
  zeCommandListAppendEventReset(in_order, counter);
  expect_rule(5);
}

TEST_F(Rule5, ASignalFromAListThatIsNotInOrderIsCaught) {
  barrier(list, counter);
  expect_rule(5);
}

}  // namespace
}  // namespace capstan::sim::test
