// The host may touch an allocation that no unfinished command really uses, also beside launches that load
// pointers.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
#endif

namespace capstan::conformance {
namespace {

constexpr std::array host_visible{MemoryKind::host, MemoryKind::shared};

class UnusedMemory : public Case {
 protected:
  void SetUp() override {
    if (!spares_unused_memory(device))
      GTEST_SKIP() << "needs a driver that leaves the host its side of memory";
  }

  /// Leaves a launch that may reach anything in flight.
  void start_blanket(const Queue& on) {
    add(on, busy, 1, Route::any);
    on.flush();
  }

  const Allocation<Word> busy = make_words(MemoryKind::device, 0);
  const Queue other{device};
};

TEST_F(UnusedMemory, TheHostsWritesSurviveAndALaterLaunchSeesThem) {
  for (const MemoryKind kind : host_visible) {
    for (const Route route : {Route::argument, Route::any}) {
      const auto words = make_words(kind, 1);
      start_blanket(queue);
      EXPECT_TRUE(all_are(words, 1));
      std::ranges::fill(words, 40);
      start_blanket(queue);
      add_on_host(words, 1);
      add(queue, words, 1, route);
      queue.finish();
      EXPECT_TRUE(all_are(words, 42));
    }
  }
}

TEST_F(UnusedMemory, TheHostMayPutBackTheValueFromBeforeALaunch) {
  const auto words = make_words(MemoryKind::shared, 1);
  for (int round = 0; round < 3; ++round) {
    start_blanket(other);
    add(queue, words, 1, Route::any);
    queue.finish();
    EXPECT_TRUE(all_are(words, 2));
    std::ranges::fill(words, 1);
  }
}

TEST_F(UnusedMemory, CallbacksOfOtherQueuesReadAndWriteIt) {
  for (const MemoryKind kind : host_visible) {
    const auto words = make_words(kind, 0);
    for (Word round = 0; round < 8; round += 2) {
      start_blanket(queue);
      other.callback([&, round] {
        EXPECT_TRUE(all_are(words, round));
        add_on_host(words, 1);
      });
      add(other, words, 1, round % 4 == 0 ? Route::any : Route::argument);
    }
    device.finish();
    EXPECT_TRUE(all_are(words, 8));
  }
}

TEST_F(UnusedMemory, ALaunchReadsTheHostsBytesThatAnotherQueueIsStillTakingToTheDevice) {
  const auto table = make_words(MemoryKind::shared, 0);
  const auto copied = make_words(MemoryKind::device, 0);
  const auto large = make_words(MemoryKind::device, 0, std::size_t{1} << 20U);
  for (Word round = 1; round < 4; ++round) {
    std::ranges::fill(table, round);
    for (int launch = 0; launch < 8; ++launch) add(queue, large, 1);
    queue.copy(copied.data(), table.data(), length);
    queue.callback([] {});  // Its map is enqueued at once.
    const auto seen = make_words(MemoryKind::device, 0);
    other.launch(kernel("copy_from_hidden"), {.global = length}, seen, Job{table.data(), 0});
    device.finish();
    EXPECT_TRUE(all_are(read(seen), round));
  }
}

/// A merge for another thread's launch may be copying these words to the device meanwhile, as it is meant to.
/// The device and the twin then get the same bytes, so the next merge brings what that one missed.
void add_beside_merges(std::span<Word> words, Word amount) {
#ifdef __SANITIZE_THREAD__
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
#endif
  add_on_host(words, amount);
#ifdef __SANITIZE_THREAD__
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
#endif
}

TEST_F(UnusedMemory, ThreadsKeepTheirOwnBesideEachOthersLaunches) {
  on_threads(3, [&](unsigned thread) {
    const Queue own{device};
    const auto words = make_words(MemoryKind::shared, 0);
    for (Word round = 0; round < 20; ++round) {
      add(own, words, 1, (round + thread) % 3 == 0 ? Route::argument : Route::any);
      ways_to_wait[round % ways_to_wait.size()].wait(own);
      ASSERT_TRUE(all_are(words, 2 * round + 1));
      add_beside_merges(words, 1);
    }
  });
}

TEST_F(UnusedMemory, ChangesAnywhereInALargeAllocationComeBackAndGoOut) {
  constexpr std::size_t count = (std::size_t{20} << 20U) / sizeof(Word);  // More than is staged at once.
  const auto words = make_words(MemoryKind::shared, 0, count);
  std::vector<Word> model(count);
  start_blanket(queue);
  for (const std::size_t first : {std::size_t{1}, count / 3, count * 4 / 5 - 5, count - length}) {
    words[first] = model[first] = 100;
    Event done;
    add(other, words.span().subspan(first, length), 1, Route::any, {.signal = &done});
    add_on_host(std::span{model}.subspan(first, length), 1);
    done.wait();
  }
  EXPECT_TRUE(std::ranges::equal(words, model));
  queue.finish();
  EXPECT_EQ(read(words), model);
}

TEST_F(UnusedMemory, OnlyWhatALaunchHasChangedComesBack) {
  if (!has_quirk(device, "separate_svm_copies")) GTEST_SKIP() << "needs the quirk separate_svm_copies";
  const auto idle = make_words(MemoryKind::shared, 7, std::size_t{1} << 20U);
  const auto words = make_words(MemoryKind::shared, 0);
  std::size_t returned = 0;
  {
    const Subscription counting{[&](std::span<const Activity> activities) {
      for (const Activity& activity : activities)
        returned += activity.kind == ActivityKind::map ? activity.bytes : 0;
    }};
    add(queue, words, 1, Route::any);
    device.finish();
  }
  EXPECT_GT(returned, 0U);
  EXPECT_LE(returned, words.size() * sizeof(Word) + default_alignment);
  EXPECT_TRUE(all_are(words, 1));
  EXPECT_TRUE(all_are(idle, 7));
}

/// These hold on every driver.
class BesideABlanket : public UnusedMemory {
 protected:
  void SetUp() override {}
};

TEST_F(BesideABlanket, AWaitForAnotherQueueGivesItsResults) {
  for (const WayToWait& way : ways_to_wait) {
    SCOPED_TRACE(way.name);
    for (const Route route : {Route::argument, Route::any}) {
      const auto words = make_words(MemoryKind::shared, 41);
      start_blanket(queue);
      add(other, words, 1, route);
      way.wait(other);
      EXPECT_TRUE(all_are(words, 42));
      queue.finish();
    }
  }
}

TEST_F(BesideABlanket, AWaitForAnEarlierEventGivesItsResults) {
  for (const Route route : {Route::argument, Route::any}) {
    const auto words = make_words(MemoryKind::shared, 41);
    Event done;
    add(queue, words, 1, route, {.signal = &done});
    start_blanket(queue);
    done.wait();
    EXPECT_TRUE(all_are(words, 42));
    queue.finish();
  }
}

using BesideABlanketDeathTest = BesideABlanket;

TEST_F(BesideABlanketDeathTest, ADriverThatTakesUnusedMemoryIsNotSilent) {
  if (spares_unused_memory(device)) GTEST_SKIP() << "needs a driver that takes all memory for such a launch";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto launch_and_leave = [&] {
    const auto unused = make_words(MemoryKind::shared, 0);
    start_blanket(queue);
    queue.finish();
    std::_Exit(0);
  };
  EXPECT_EXIT(launch_and_leave(), testing::ExitedWithCode(0), "capstan: .*writes are lost");
}

class PinnedMemory : public Case {
 protected:
  void SetUp() override {
    if (!device.capabilities().host_concurrency.concurrent_access)
      GTEST_SKIP() << "needs concurrent access to host memory";
  }
};

TEST_F(PinnedMemory, TheHostAndOtherQueuesUseTheRestOfAnAllocation) {
  const auto words = make_words(MemoryKind::host, 0, 3 * length);
  const auto third = [&](std::size_t index) { return words.span().subspan(index * length, length); };
  const Queue other{device};
  add(queue, third(0), 1, Route::any);
  add(other, third(1), 2);
  queue.flush();
  add_on_host(third(2), 3);
  other.finish();
  EXPECT_TRUE(all_are(third(1), 2));
  queue.finish();
  for (const Word index : {0U, 1U, 2U}) EXPECT_TRUE(all_are(third(index), index + 1));
}

TEST_F(PinnedMemory, CopiesOfItComeAfterTheKernelThatWritesIt) {
  const auto words = make_words(MemoryKind::host, 0);
  const auto pinned = make_words(MemoryKind::host, 0);
  const auto on_device = make_words(MemoryKind::device, 0);
  std::vector<Word> ordinary(length);
  for (int round = 0; round < 100; ++round) add(queue, words, 1);
  queue.copy(on_device.data(), words.data(), length);
  add(queue, words, 1);
  queue.copy(pinned.data(), words.data(), length);
  add(queue, words, 1);
  queue.copy(ordinary.data(), words.data(), length);
  queue.finish();
  EXPECT_TRUE(all_are(read(on_device), 100));
  EXPECT_TRUE(all_are(pinned, 101));
  EXPECT_TRUE(all_are(ordinary, 102));
}

}  // namespace
}  // namespace capstan::conformance
