// Each scenario leaves something behind when its process exits. The exit must neither hang nor crash.
#include "support/fixture.hpp"
#include "support/gates.hpp"
#include "support/scenario.hpp"
#include "support/store_program.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

namespace capstan::conformance {
namespace {

/// Constructed before Capstan is first used, so destroyed after its exit handler and the driver's.
struct Globals {
  Globals() = default;
  Globals(const Globals&) = delete;
  Globals& operator=(const Globals&) = delete;
  ~Globals() {
    if (last_act) last_act();
  }

  std::optional<Workbench> bench;
  Allocation<Word> words;
  std::optional<Event> event;
  std::optional<UserEvent> never;
  std::function<void()> last_act;
} globals;

void submit_work(Workbench& bench, const Allocation<Word>& words) {
  for (int round = 0; round < 50; ++round) {
    bench.add(bench.queue, words, 1, round % 2 == 0 ? Route::argument : Route::any);
    if (round % 10 == 5) bench.queue.callback([view = words.span()] { add_on_host(view, 1); });
  }
  bench.queue.flush();
}

Workbench& fill_globals() {
  globals.bench.emplace(Device::select());
  globals.words = globals.bench->make_words(MemoryKind::shared, 0);
  return *globals.bench;
}

void must_not_run() { std::puts("a late callback ran"); }

/// GoogleTest may be gone by then, so a failure is told through the output.
void expect_cancelled(const std::function<void()>& action) {
  const std::optional<Error> error = error_of(action);
  if (!error || error->code() != Errc::cancelled) std::puts(error ? error->what() : "nothing was thrown");
}

SCENARIO(work_pending) {
  Workbench bench{fresh_device()};
  submit_work(bench, bench.make_words(MemoryKind::shared, 0));
}

SCENARIO(local_statics) {
  static Workbench bench{Device::select()};
  static const auto words = bench.make_words(MemoryKind::shared, 0);
  submit_work(bench, words);
  static const Event event = bench.queue.record();
}

SCENARIO(early_globals) {
  submit_work(fill_globals(), globals.words);
  globals.event = globals.bench->queue.record();
}

SCENARIO(behind_user_event) {
  Workbench& bench = fill_globals();
  bench.queue.wait(globals.never.emplace());
  bench.queue.callback(must_not_run);
  submit_work(bench, globals.words);
}

SCENARIO(finish_in_destructor) {
  Workbench& bench = fill_globals();
  bench.queue.wait(globals.never.emplace());
  submit_work(bench, globals.words);
  globals.last_act = [] { error_of([] { globals.bench->queue.finish(); }); };
}

void end_without_driver_calls(const std::function<void()>& action) {
  globals.last_act = [action, simulator = sim::Control::find()] {
    const auto calls = [&] { return simulator != nullptr ? simulator->total_calls() : 0; };
    const std::uint64_t before = calls();
    action();
    if (calls() != before) std::puts("the driver was called");
  };
}

SCENARIO(submit_in_destructor) {
  Workbench& bench = fill_globals();
  bench.kernel("add");
  end_without_driver_calls([&bench] {
    expect_cancelled([&] { static_cast<void>(bench.device.allocate<Word>(length, MemoryKind::shared)); });
    expect_cancelled([&] { bench.add(bench.queue, globals.words, 1); });
  });
}

// Each of these copies needs the driver before it reaches the queue.
SCENARIO(copy_in_destructor) {
  std::vector<Device> devices = fresh_pair();
  devices.push_back(fresh_device());
  const Queue& queue = globals.bench.emplace(devices.front()).queue;
  const auto sources = std::make_shared<std::vector<Allocation<Word>>>();
  for (const Device& owner : devices) {
    static_cast<void>(devices.front().peer_support(owner));
    sources->push_back(owner.allocate<Word>(1));
  }
  end_without_driver_calls([&queue, sources] {
    std::array<Word, 4> words{};
    for (const Allocation<Word>& source : *sources)
      expect_cancelled([&] { queue.copy(words.data(), source.data(), 1); });
    const Pitch every_other{2 * sizeof(Word)};
    const std::array<Word, 2> given{};
    expect_cancelled(
        [&] { queue.copy_region(words.data(), every_other, given.data(), {}, {sizeof(Word), 2}); });
  });
}

SCENARIO(join_waiter_of_user_event) {
  const Workbench& bench = fill_globals();
  static std::jthread waiter;
  static const UserEvent dropped_before_the_join;
  const Event event = dropped_before_the_join;
  bench.queue.callback(must_not_run, {.after = {event}});
  waiter = std::jthread{[event] { expect_cancelled([&] { event.wait(); }); }};
}

SCENARIO(drop_user_event_in_destructor) {
  fill_globals();
  static const struct Late {
    ~Late() {
      const Queue& queue = globals.bench->queue;
      {
        const UserEvent dropped;
        queue.callback(must_not_run, {.after = {dropped}});
      }
      expect_cancelled([&] { queue.finish(); });
    }
  } late;
}

SCENARIO(behind_blocked_callback) {
  Workbench& bench = fill_globals();
  const Gate entered;
  bench.queue.callback([entered] {
    entered.open();
    Gate{}.wait();
  });
  bench.queue.callback(must_not_run);
  submit_work(bench, globals.words);
  entered.wait();
}

SCENARIO(exit_in_callback) {
  Workbench& bench = fill_globals();
  const UserEvent start;
  bench.add(bench.queue, globals.words, 1, Route::argument, {.after = {start}});
  bench.queue.callback([] { std::exit(7); });  // NOLINT(concurrency-mt-unsafe): no other thread exits.
  bench.queue.callback(must_not_run);
  submit_work(bench, globals.words);
  start.signal();
  for (;;) pause();
}

SCENARIO(first_launch_pending) {
  const Device device = Device::select();
  static const Kernel store = store_program(device).kernel("store");
  const Queue queue{device};
  queue.launch(store, {.global = 1}, device.allocate<Word>(1));
  queue.flush();
}

void expect_clean_exit(const Scenario& scenario, int status = 0, const Environment& environment = {}) {
  const Outcome outcome = scenario.run(environment);
  EXPECT_TRUE(outcome.exited_with(status));
  EXPECT_EQ(outcome.out, "");
}

TEST(Exit, MainReturnsWithWorkPending) { expect_clean_exit(work_pending); }
TEST(Exit, MainReturnsWithHandlesInLocalStatics) { expect_clean_exit(local_statics); }
TEST(Exit, MainReturnsWithHandlesInGlobalsOlderThanCapstan) { expect_clean_exit(early_globals); }
TEST(Exit, MainReturnsWithWorkBehindAnUnsignalledUserEvent) { expect_clean_exit(behind_user_event); }
TEST(Exit, MainReturnsWithWorkBehindABlockedCallback) { expect_clean_exit(behind_blocked_callback); }
TEST(Exit, AGlobalsDestructorWaitsForWorkThatCanNeverRun) { expect_clean_exit(finish_in_destructor); }
TEST(Exit, AGlobalsDestructorIsRefusedWorkWithoutADriverCall) { expect_clean_exit(submit_in_destructor); }
TEST(Exit, AGlobalsDestructorIsRefusedCopiesWithoutADriverCall) { expect_clean_exit(copy_in_destructor); }
TEST(Exit, DroppingAStaticUserEventWakesItsWaiter) { expect_clean_exit(join_waiter_of_user_event); }
TEST(Exit, WorkBehindAUserEventDroppedInADestructorNeverStarts) {
  expect_clean_exit(drop_user_event_in_destructor);
}
TEST(Exit, ACallbackCallsExit) { expect_clean_exit(exit_in_callback, 7); }

// PoCL compiles a kernel at its first launch, on its own thread, with a compiler that exit tears down.
TEST(Exit, MainReturnsWhileAKernelIsFirstLaunchedWithColdCaches) {
  const TemporaryFolder folder;
  expect_clean_exit(
      first_launch_pending, 0,
      {{"CAPSTAN_CACHE_DIR", folder.path() / "capstan"}, {"POCL_CACHE_DIR", folder.path() / "pocl"}});
}

}  // namespace
}  // namespace capstan::conformance
