// Copies and waits between two contexts, which are of two backends if the selected devices are.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>

namespace capstan::conformance {
namespace {

/// In a new context: a selected device of another backend if there is one, or else the best again.
Device fresh_stranger() {
  const Backend backend = Device::select().backend();
  for (const Device& device : Device::select_all()) {
    if (device.backend() != backend) return Context{device}.devices().front();
  }
  return fresh_device();
}

std::size_t resident_bytes() {
  std::size_t all_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> all_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

class PeerCopies : public testing::Test, public DriverAudit {
 protected:
  void both_ways(const std::function<void(Workbench& from, Workbench& to)>& body) {
    for (const bool outward : {true, false}) {
      SCOPED_TRACE(outward ? "from the selected device" : "to the selected device");
      outward ? body(near, *far) : body(*far, near);
    }
  }

  /// Runs `body` for each choice of the two sides' contexts and kinds and of the queue, unless all is in one
  /// context.
  void for_each_crossing(const std::function<void(const Queue&, Workbench& from, MemoryKind from_kind,
                                                  Workbench& to, MemoryKind to_kind)>& body) {
    both_ways([&](Workbench& from, Workbench& to) {
      for (const MemoryKind from_kind : all_kinds) {
        for (const MemoryKind to_kind : all_kinds) {
          SCOPED_TRACE(std::string{to_string(from_kind)} + " to " + std::string{to_string(to_kind)});
          body(from.queue, from, from_kind, to, to_kind);
          body(to.queue, from, from_kind, to, to_kind);
          body(to.queue, from, from_kind, from, to_kind);
        }
      }
    });
  }

  /// Host and shared memory are read in place, which shows whether the last wait brought them back.
  static testing::AssertionResult holds(Workbench& bench, const Allocation<Word>& words, MemoryKind kind,
                                        Word value) {
    return kind == MemoryKind::device ? all_are(bench.read(words), value) : all_are(words, value);
  }

  Workbench near{fresh_device()};
  std::optional<Workbench> far{std::in_place, fresh_stranger()};
};

TEST_F(PeerCopies, AnyKindIsCopiedToAnyKindOnEitherQueueWithoutWaiting) {
  Word value = 0;
  for_each_crossing(
      [&](const Queue& queue, Workbench& from, MemoryKind from_kind, Workbench& to, MemoryKind to_kind) {
        const auto source = from.make_words(from_kind, ++value);
        const auto target = to.make_words(to_kind, 0);
        Event copied;
        Hold hold{queue};
        queue.copy(target.data(), source.data(), length, {.signal = &copied});
        EXPECT_FALSE(copied.query());
        hold.release();
        copied.wait();
        EXPECT_TRUE(holds(to, target, to_kind, value));
        EXPECT_TRUE(holds(from, source, from_kind, value));
      });
}

TEST_F(PeerCopies, ACopyKeepsItsPlaceBetweenTheKernelsOfBothOwners) {
  for_each_crossing(
      [&](const Queue& queue, Workbench& from, MemoryKind from_kind, Workbench& to, MemoryKind to_kind) {
        const auto source = from.make_words(from_kind, 30);
        const auto target = to.make_words(to_kind, 0);
        Event turn;
        Hold hold{from.queue};
        from.add(from.queue, source, 10, Route::argument, {.signal = &turn});
        queue.copy(target.data(), source.data(), length, {.after = {turn}, .signal = &turn});
        from.add(from.queue, source, 100, Route::argument, {.after = {turn}});
        to.add(to.queue, target, 2, Route::argument, {.after = {turn}});
        hold.release();
        to.queue.finish();
        EXPECT_TRUE(holds(to, target, to_kind, 42));
        from.queue.finish();
        EXPECT_TRUE(holds(from, source, from_kind, 140));
      });
}

TEST_F(PeerCopies, AnotherContextsMemoryIsCopiedToAndFromOrdinaryMemory) {
  both_ways([](Workbench& from, Workbench& to) {
    for (const MemoryKind kind : all_kinds) {
      const auto words = to.make_words(kind, 0);
      const std::vector<Word> original(length, 42);
      std::vector<Word> result(length);
      bool callback_saw_it = false;
      from.queue.copy(words.data(), original.data(), length);
      from.queue.copy(result.data(), words.data(), length);
      from.queue.callback([&] {
        callback_saw_it = result == original && (kind == MemoryKind::device || all_are(words, 42));
      });
      from.queue.finish();
      EXPECT_TRUE(callback_saw_it) << to_string(kind);
    }
  });
}

TEST_F(PeerCopies, ALongCopyAndARectangleChangeJustTheirOwnBytes) {
  constexpr std::size_t count = (std::size_t{13} << 20U) / sizeof(Word) + 3;
  std::vector<Word> original(count);
  std::iota(original.begin(), original.end(), 1);
  both_ways([&](Workbench& from, Workbench& to) {
    const auto source = from.device.allocate<Word>(count);
    const auto target = to.make_words(MemoryKind::device, 0, count);
    from.queue.copy(source.data(), original.data(), count);
    from.queue.copy(target.data() + 1, source.data(), count - 2);
    from.queue.copy_region(target.data() + 1, {3 * sizeof(Word)}, source.data() + 100, {5 * sizeof(Word)},
                           {2 * sizeof(Word), 2});
    from.queue.finish();

    std::vector<Word> expected(count);
    std::copy_n(original.begin(), count - 2, expected.begin() + 1);
    std::ranges::copy(std::array<Word, 5>{101, 102, 3, 106, 107}, expected.begin() + 1);
    EXPECT_TRUE(to.read(target) == expected);
  });
}

TEST_F(PeerCopies, ABadRangeOfAnotherContextIsRefusedAndNothingChanges) {
  const auto here = near.make_words(MemoryKind::device, 1, 2 * length);
  const auto there = far->make_words(MemoryKind::device, 2);
  Word* const freed = far->device.allocate<Word>(length).release();
  deallocate(freed);
  EXPECT_ERROR(Errc::out_of_range, near.queue.copy(here.data(), there.data(), length + 1));
  EXPECT_ERROR(Errc::out_of_range, near.queue.copy(there.data() + 1, here.data(), length));
  EXPECT_ERROR(Errc::invalid_argument, near.queue.copy(there.data() + 1, there.data(), 2));
  EXPECT_ERROR(Errc::invalid_pointer, near.queue.copy(here.data(), freed, length));
  EXPECT_ERROR(Errc::invalid_pointer, near.add(near.queue, there, 1));
  near.queue.finish();
  EXPECT_TRUE(all_are(near.read(here), 1));
  EXPECT_TRUE(all_are(far->read(there), 2));
}

TEST_F(PeerCopies, MemoryFreedWhileACopyIsPendingIsNotReusedBeforeIt) {
  both_ways([](Workbench& from, Workbench& to) {
    for (const MemoryKind kind : all_kinds) {
      SCOPED_TRACE(to_string(kind));
      auto source = from.make_words(kind, 42);
      auto sink = from.make_words(kind, 0);
      const auto target = to.make_words(kind, 0);
      Hold hold{to.queue};
      to.queue.copy(target.data(), source.data(), length);
      to.queue.copy(sink.data(), target.data(), length);
      source.reset();
      sink.reset();
      from.device.finish();
      const std::array successors{from.make_words(kind, 7), from.make_words(kind, 7)};
      hold.release();
      to.queue.finish();
      EXPECT_TRUE(holds(to, target, kind, 42));
      for (const auto& successor : successors) EXPECT_TRUE(holds(from, successor, kind, 7));
    }
  });
}

TEST_F(PeerCopies, TheSourceAndItsWholeContextMayGoWhileACopyIsPending) {
  std::vector<Allocation<Word>> targets;
  Hold hold{near.queue};
  for (const MemoryKind kind : all_kinds) {
    const auto source = far->make_words(kind, 42);
    targets.push_back(near.device.allocate<Word>(length));
    near.queue.copy(targets.back().data(), source.data(), length);
  }
  far.reset();
  EXPECT_FALSE(near.queue.query());
  hold.release();
  near.queue.finish();
  for (const auto& target : targets) EXPECT_TRUE(all_are(near.read(target), 42));
}

TEST_F(PeerCopies, StagingStaysWithin64MiBHoweverLongOrManyTheCopies) {
  if (sim::Control::find() != nullptr)
    GTEST_SKIP() << "needs a real driver, whose memory is not in the count";
  constexpr std::size_t count = (std::size_t{128} << 20U) / sizeof(Word);
  constexpr std::size_t piece = count / 16;
  const auto source = far->make_words(MemoryKind::device, 42, count);
  const auto target = near.make_words(MemoryKind::device, 0, count);

  // The process's size counts staging of any kind.
  const std::size_t before = resident_bytes();
  ASSERT_GT(before, 0U);
  near.queue.copy(target.data(), source.data(), count);
  for (std::size_t at = 0; at < count; at += piece)
    near.queue.copy(target.data() + at, source.data() + at, piece);
  std::size_t most = before;
  const Event done = near.queue.record();
  do {
    most = std::max(most, resident_bytes());
  } while (!done.wait_for(std::chrono::milliseconds{1}));
  EXPECT_LE(most - before, std::size_t{64} << 20U);
  EXPECT_TRUE(all_are(near.read(target.span().last(length)), 42));
}

using PeerEvents = PeerCopies;

TEST_F(PeerEvents, AQueueWaitsForAStrangersEventAndTheCallerDoesNot) {
  both_ways([](Workbench& from, Workbench& to) {
    for (const WayToWait& way : ways_to_wait) {
      SCOPED_TRACE(way.name);
      const auto first = from.make_words(MemoryKind::shared, 39);
      const auto second = to.make_words(MemoryKind::shared, 0);
      Hold hold{from.queue};
      from.add(from.queue, first, 1);
      to.queue.wait(from.queue.record());
      to.queue.callback([&] { std::ranges::copy(first, second.begin()); });
      to.add(to.queue, second, 2);
      to.queue.flush();
      EXPECT_FALSE(to.queue.query());
      hold.release();
      way.wait(to.queue);
      EXPECT_TRUE(all_are(second, 42));
    }
  });
}

TEST_F(PeerEvents, AFailureReachesAStrangerThatWaitsForIt) {
  both_ways([](Workbench& from, Workbench& to) {
    Event failed;
    from.queue.callback([] { throw std::runtime_error{"on purpose"}; }, {.signal = &failed});
    to.queue.wait(failed);
    EXPECT_ERROR_SAYING(Errc::callback_failed, "on purpose", to.queue.finish());
    error_of([&] { from.queue.finish(); });
    EXPECT_TRUE(to.is_usable(to.queue));
  });
}

}  // namespace
}  // namespace capstan::conformance
