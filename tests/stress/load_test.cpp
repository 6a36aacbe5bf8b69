#include "census.hpp"
#include "scale.hpp"
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <capstan/detail/native.hpp>

#include <algorithm>
#include <cstdio>
#include <thread>

namespace capstan::stress {
namespace {

using namespace conformance;

class Load : public Case {
 protected:
  /// Runs `batch` `count` times, and expects that the process holds no more later than in the first tenth.
  /// What is pending at a census depends on timing, so there are allowances, which no scale changes: a wide
  /// one for peaks, and a narrow one for the least of the last tenth, where a leak would show.
  void expect_flat(unsigned count, const std::function<void()>& batch) {
    constexpr std::size_t tenth = 5;
    std::array<Census, 10 * tenth> all;
    for (Census& census : all) {
      for (std::size_t index = 0; index < count / all.size(); ++index) batch();
      census = Census::take(simulator);
    }
    const auto check = [&](const char* name, std::size_t Census::* field, std::size_t narrow,
                           std::size_t wide) {
      const std::size_t early = std::ranges::max(std::span{all}.first(tenth), {}, field).*field;
      const std::size_t peak = std::ranges::max(all, {}, field).*field;
      const std::size_t late = std::ranges::min(std::span{all}.last(tenth), {}, field).*field;
      std::printf("%15s: %9zu early, %9zu at the peak, %9zu late\n", name, early, peak, late);
      EXPECT_LE(peak, early + wide) << name;
      EXPECT_LE(late, early + narrow) << name;
    };
    constexpr std::size_t kibibyte = 1024;
    check("heap bytes", &Census::heap_bytes, 128 * kibibyte, 2048 * kibibyte);
    check("threads", &Census::threads, 24, 24);
    if (simulator == nullptr) return;
    check("driver objects", &Census::driver_objects, 100, 300);
    check("driver bytes", &Census::driver_bytes, 2048 * kibibyte, 8192 * kibibyte);
  }

  /// Keeps the host from running ahead, without letting Capstan see that any command is over.
  void wait_for_simulator() const {
    while (!simulator->is_idle()) std::this_thread::sleep_for(std::chrono::microseconds{200});
  }
};

class Commands : public Load {
 protected:
  /// 200 commands and then `keep_pace`, `batches_a_unit` times for each unit of the scale.
  void expect_flat_with(const std::function<void()>& keep_pace) {
    const Word batches = batches_a_unit * scale();
    expect_flat(batches, [&] {
      for (int round = 0; round < rounds; ++round) submit_five(round);
      keep_pace();
    });
    EXPECT_TRUE(all_are(read_in_order(total_), batches * launches_));
  }

 private:
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  static constexpr Word batches_a_unit = 150;
#else
  static constexpr Word batches_a_unit = 500;
#endif
  static constexpr int rounds = 40;

  // A launch on a simulated driver goes to another process.
  void submit_five(int round) {
    const Temporary<Word> temporary{length, queue};
    const auto freed_unordered = device.allocate<Word>(length);
    queue.fill(temporary.data(), 1, length);
    queue.copy(freed_unordered.data(), temporary.data(), length, {.signal = &turn_});
    other_.copy(sink_.data(), freed_unordered.data(), length, {.after = {turn_}});
    other_.fill_bytes(sink_.data(), std::as_bytes(std::span{odd_pattern}), sizeof odd_pattern);
    if (static_cast<Word>(round) < launches_) {
      add(queue, total_, 1, static_cast<Route>(++launch_count_ % 3));
    } else {
      queue.prefetch(total_.data(), total_.size_bytes());
    }
    if (round + 1 < rounds) return;
    queue.wait(other_.record());
    other_.flush();
    queue.flush();
  }

  std::vector<Word> read_in_order(std::span<const Word> words) const {
    queue.finish();
    return read(words);
  }

  static constexpr std::array<Word, 3> odd_pattern{1, 2, 3};
  const Word launches_ = simulator != nullptr ? 1 : rounds;  ///< In a batch.
  const Queue other_{device};
  const Allocation<Word> total_ = make_words(MemoryKind::device, 0);
  const Allocation<Word> sink_ = make_words(MemoryKind::device, 0);
  Event turn_;
  unsigned launch_count_ = 0;
};

TEST_F(Commands, LeaveNothingBehindOnAQueueThatIsFinishedNowAndThen) {
  expect_flat_with([&] { queue.finish(); });
}

TEST_F(Commands, LeaveNothingBehindOnAQueueThatIsNeverWaitedFor) {
  if (simulator != nullptr) return expect_flat_with([&] { wait_for_simulator(); });
  expect_flat_with([&] {
    const Gate reached;
    queue.callback([reached] { reached.open(); });
    reached.wait();
  });
}

TEST_F(Load, CallbacksAndUserEventsLeaveNothingBehindOnAQueueThatIsNeverWaitedFor) {
  const auto words = make_words(MemoryKind::shared, 0);
  const Subscription traced{[](std::span<const Activity>) {}};
  expect_flat(100 * scale(), [&] {
    Hold hold{queue};
    Event last;
    for (Word value = 0; value < 10; ++value) {
      queue.fill(words.data(), value, length);
      queue.callback([&words, value] { EXPECT_TRUE(all_are(words, value)); }, {.signal = &last});
    }
    const Gate reached;
    last.on_complete([reached](const std::optional<Error>&) { reached.open(); });
    hold.release();
    reached.wait();
    traced.flush();
  });
}

TEST_F(Load, QueuesAndPoolsThatAreDroppedWithWorkPendingLeaveNothingBehind) {
  constexpr std::size_t lifetimes = 4;
  std::size_t made = 0;
  expect_flat(250 * scale(), [&] {
    std::array<Word, lifetimes> results{};
    std::array<Event, lifetimes> ends;
    for (std::size_t index = 0; index < lifetimes; ++index) {
      const Queue brief{device};
      const USMPool pool{device, {.kind = all_kinds[++made % all_kinds.size()], .max_size = 4096}};
      const Temporary<Word> block{pool, length, brief};
      brief.fill(block.data(), 7, length);
      brief.copy(&results[index], block.data(), 1, {.signal = &ends[index]});
    }
    for (const Event& end : ends) end.wait();
    ASSERT_TRUE(all_are(results, 7));
  });
}

TEST_F(Load, ADroppedQueueWhoseHandleWasExportedHoldsUpNoFree) {
  const USMPool pool{device};
  const auto words = make_words(MemoryKind::device, 0);
  for (int round = 0; round < 20; ++round) {
    Hold hold{queue};
    {
      const Queue exported{device};
      EXPECT_NE(detail::native(device.backend(), exported), nullptr);
      exported.fill(words.data(), 1, length, {.after = {queue.record()}});
    }
    pool.free(pool.allocate<Word>(length));
    pool.trim();  // This asks the dropped queue how far it has come.
    hold.release();
    queue.finish();
    while (pool.stats().reserved_bytes != 0) pool.trim();
  }
}

/// Whether, within ten seconds, no other thread runs for a stretch that is longer than any poll's period.
testing::AssertionResult falls_quiet() {
  constexpr std::chrono::milliseconds stretch{300};
  Switches busy;
  for (int attempt = 0; attempt < 33; ++attempt) {
    const Switches before = count_switches();
    std::this_thread::sleep_for(stretch);
    busy = count_switches();
    std::erase_if(busy, [&](const auto& now) {
      return now.second != running && before.contains(now.first) && before.at(now.first) == now.second;
    });
    if (busy.empty()) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << busy.size() << " threads keep running";
}

class Idle : public Case {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "ThreadSanitizer has a thread that polls";
#endif
  }
};

TEST_F(Idle, NoThreadRunsOnceTheWorkIsOverEvenWithASubscriber) {
  const Subscription subscription{[](std::span<const Activity>) {}};
  const Queue traced{device};
  const auto words = make_words(MemoryKind::shared, 0);
  add(traced, words, 1);
  traced.callback([&] { add_on_host(words, 1); });
  traced.finish();
  EXPECT_TRUE(falls_quiet());
}

TEST_F(Idle, NoThreadRunsWhileWorkAndItsWaitersAreHeldUp) {
  const auto words = make_words(MemoryKind::device, 0);
  Hold hold{queue};
  Event added;
  add(queue, words, 1, Route::argument, {.signal = &added});
  added.on_complete([](const std::optional<Error>&) {});
  Queue{device}.callback([] {}, {.after = {added}});
  const std::jthread finisher{[&] { device.finish(); }};
  const std::jthread timed_waiter{[&] { EXPECT_TRUE(added.wait_for(std::chrono::hours{1})); }};
  EXPECT_TRUE(falls_quiet());
  hold.release();
}

}  // namespace
}  // namespace capstan::stress
