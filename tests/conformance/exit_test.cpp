// Each scenario leaves something behind when its process exits. The exit must neither hang nor crash.
#include "support/gates.hpp"
#include "support/scenario.hpp"
#include "support/store_program.hpp"
#include "support/workbench.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace capstan::conformance {
namespace {

/// Constructed before Capstan is first used, so destroyed after its exit handler and the driver's.
struct Globals {
  Globals() = default;
  Globals(const Globals&) = delete;
  Globals& operator=(const Globals&) = delete;
  ~Globals() {
    if (finishes) error_of([this] { bench->queue.finish(); });
  }

  std::optional<Workbench> bench;
  Allocation<Word> words;
  std::optional<Event> event;
  std::optional<UserEvent> never;
  bool finishes = false;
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
  globals.finishes = true;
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
  static const Kernel store = Program::from_source(device, store_source).kernel("store");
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
