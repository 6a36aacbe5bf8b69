#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <limits>
#include <numeric>

namespace capstan::conformance {
namespace {

constexpr std::size_t size_max = std::numeric_limits<std::size_t>::max();

/// As in kernels/suite.cl.
struct Padded {
  std::uint8_t small;
  std::uint64_t large;
  std::array<std::uint16_t, 3> tail;
};

class Launches : public Case {
 protected:
  /// Expects a launch to be refused, with no effect on its event, the queue or `words`.
  template <class... Arguments>
  void expect_refused(Errc code, const Kernel& refused, LaunchConfig config, const Arguments&... arguments) {
    const UserEvent never;
    Event untouched;
    config.after = {never};
    config.signal = &untouched;
    EXPECT_ERROR(code, queue.launch(refused, config, arguments...));
    EXPECT_FALSE(untouched.queue().has_value());
    EXPECT_TRUE(all_are(words, 0));
    EXPECT_TRUE(is_usable(queue));
  }

  static Word coordinate(const Range& range, unsigned dimension, Word fallback) {
    return dimension < range.dimensions() ? static_cast<Word>(range[dimension]) : fallback;
  }

  const Allocation<Word> words = make_words(MemoryKind::shared, 0);
};

TEST_F(Launches, EachWorkItemRunsWithItsIdsInOneTwoAndThreeDimensions) {
  for (const LaunchConfig& config : {LaunchConfig{.global = 60, .local = 4, .offset = 100},
                                     {.global = {6, 10}, .local = {2, 2}},
                                     {.global = {6, 2, 5}, .local = {2, 2, 1}, .offset = {7, 8, 9}}}) {
    if (config.offset.dimensions() != 0 && !device.capabilities().global_offset) {
      EXPECT_ERROR(Errc::unsupported, queue.launch(kernel("identify"), config, words));
      continue;
    }
    queue.launch(kernel("identify"), config, words);
    queue.finish();
    for (Word index = 0; index < 60; ++index) {
      Word expected = 4U << 24U;
      Word rest = index;
      for (unsigned d = 0; d < 3; ++d) {
        expected |= (rest % coordinate(config.global, d, 1) + coordinate(config.offset, d, 0)) << (8 * d);
        rest /= coordinate(config.global, d, 1);
      }
      ASSERT_EQ(words[index], expected) << config.global.dimensions() << " dimensions, item " << index;
    }
    EXPECT_TRUE(all_are(words.span().subspan(60), 0));
  }
}

TEST_F(Launches, ALargePrimeSizeNeedsNoGroupSize) {
  constexpr std::size_t prime = 100'003;
  const auto many = make_words(MemoryKind::device, 1, prime + 1);
  add(queue, many.span().first(prime), 1);
  queue.finish();
  const std::vector<Word> result = read(many);
  EXPECT_TRUE(all_are(std::span{result}.first(prime), 2));
  EXPECT_EQ(result.back(), 1U);
}

TEST_F(Launches, NothingRunsWithAZeroInAnyDimension) {
  for (const Range global : {Range{0}, {4, 0}, {0, 4, 4}})
    queue.launch(kernel("identify"), {.global = global}, words);
  queue.launch(kernel("nothing"), {.global = 1});
  queue.finish();
  EXPECT_TRUE(all_are(words, 0));
}

TEST_F(Launches, LocalMemoryIsSharedWithinAGroup) {
  std::iota(words.begin(), words.end(), 0);
  queue.launch(kernel("reverse_groups"), {.global = length, .local = 16}, words,
               LocalMemory{16 * sizeof(Word)});
  queue.finish();
  for (Word i = 0; i < length; ++i) EXPECT_EQ(words[i], i ^ 15U);
}

TEST_F(Launches, ARequiredGroupSizeIsUsedWhenNoneIsGiven) {
  std::iota(words.begin(), words.end(), 0);
  queue.launch(kernel("rotate_eights"), {.global = length}, words);
  queue.launch(kernel("rotate_eights"), {.global = length, .local = 8}, words);
  queue.finish();
  for (Word i = 0; i < length; ++i) EXPECT_EQ(words[i], i / 8 * 8 + (i + 2) % 8);
}

TEST_F(Launches, ScalarsVectorsStructsAndPointersArriveAsTheyWereAtTheCall) {
  const auto out = device.allocate<std::uint64_t>(7, MemoryKind::shared);
  for (Word* pointer : {words.data(), &words[5], words.end(), static_cast<Word*>(nullptr)}) {
    std::array<Word, 4> vector{10, 0, 0, 5};
    Padded padded{1, 1ULL << 40U, {0, 0, 300}};
    Hold hold{queue};
    queue.launch(kernel("echo"), {.global = 1, .reach = Reach::arguments}, out, std::uint8_t{200},
                 std::uint16_t{60'000}, std::uint64_t{1} << 50U, 2.5F, vector, padded, pointer);
    vector = {};
    padded = {};
    hold.release();
    queue.finish();
    EXPECT_EQ((std::vector<std::uint64_t>{out.begin(), out.end()}),
              (std::vector<std::uint64_t>{200, 60'000, 1ULL << 50U, 10, 15, (1ULL << 40U) + 301,
                                          reinterpret_cast<std::uintptr_t>(pointer)}));
  }
}

TEST_F(Launches, APointerMayChangeToNullAndBackWhileOtherArgumentsAndTheReachStay) {
  const auto counted = make_words(MemoryKind::shared, 0);
  const Job job{counted.data(), 1};
  Word* const none = nullptr;
  for (const bool is_held : {false, true}) {
    std::optional<Hold> hold;
    if (is_held) hold.emplace(queue);
    for (Word* optional : {words.data(), none, none, words.data(), none, words.data()}) {
      queue.launch(kernel("add_if_given"), {.global = length}, job, optional, Word{7});
    }
  }
  queue.finish();
  EXPECT_TRUE(all_are(counted, 12));
  EXPECT_TRUE(all_are(words, 42));
}

TEST_F(Launches, ArgumentsMayBeListedAtRunTime) {
  const Word amount = 42;
  const std::vector arguments{Argument::pointer(words.data()), Argument::value(&amount, sizeof amount)};
  queue.launch_with(kernel("add"), {.global = length}, arguments);
  queue.finish();
  EXPECT_TRUE(all_are(words, 42));
}

TEST_F(Launches, OneAllocationMayBePassedTwice) {
  add_on_host(words, 2);
  queue.launch(kernel("mix_in"),
               {.global = length, .reach = Reach::arguments, .also_reaches = {words.data()}}, words, words);
  queue.finish();
  EXPECT_TRUE(all_are(words, 8));
}

TEST_F(Launches, TheEndOfAnAllocationReachesItAndNotTheNextOne) {
  const auto first = make_words(MemoryKind::shared, 40);
  auto next = make_words(MemoryKind::shared, 6);
  queue.launch(kernel("add_before"), {.global = length, .reach = Reach::arguments}, first.end(), Word{2});
  queue.flush();
  add_on_host(next, 1);
  queue.finish();
  EXPECT_TRUE(all_are(first, 42));
  EXPECT_TRUE(all_are(next, 7));

  Word* freed = next.data();
  next.reset();
  expect_refused(Errc::invalid_pointer, kernel("add"), {.global = length}, freed, Word{1});
}

TEST_F(Launches, TheEndOfTheLastAllocationInASlabMayBePassed) {
  const USMPool pool{device};
  std::vector<Allocation<Word>> all;
  const auto allocate = [&] {
    all.emplace_back(pool.allocate<Word>(length), length);
    return pool.stats().reserved_bytes;
  };
  const std::size_t one_slab = allocate();
  while (allocate() == one_slab) {
  }
  const Allocation<Word>& last = all[all.size() - 2];
  queue.fill(last.data(), 40, length);
  queue.launch(kernel("add_before"), {.global = length, .reach = Reach::arguments}, last.end(), Word{2});
  queue.finish();
  EXPECT_TRUE(all_are(read(last), 42));
}

TEST_F(Launches, ThreadsLaunchOneKernelWithTheirOwnArguments) {
  constexpr Word rounds = 200;
  on_threads(6, [&](unsigned thread) {
    const Queue own = thread % 2 == 0 ? queue : Queue{device};
    const auto mine = make_words(all_kinds[thread % 3], 0);
    for (Word round = 0; round < rounds; ++round) {
      add(own, mine, thread + 1);
      if (round % 50 == 0) own.finish();
    }
    own.finish();
    EXPECT_TRUE(all_are(read(mine), rounds * (thread + 1)));
  });
}

TEST_F(Launches, AKernelAndItsProgramMayBeDroppedBeforeItRuns) {
  Hold hold{queue};
  queue.launch(Program::from_embedded(device, suite_kernels()).kernel("add"), {.global = length}, words,
               Word{42});
  hold.release();
  queue.finish();
  EXPECT_TRUE(all_are(words, 42));
}

TEST_F(Launches, AWrongArgumentCountIsRefused) {
  expect_refused(Errc::invalid_argument, kernel("add"), {.global = length}, words);
  expect_refused(Errc::invalid_argument, kernel("add"), {.global = length}, words, Word{1}, Word{1});
  EXPECT_ERROR_SAYING(Errc::invalid_argument, "nothing",
                      queue.launch(kernel("nothing"), {.global = 1}, words));
}

TEST_F(Launches, AWrongArgumentKindIsRefused) {
  const LaunchConfig config{.global = length, .local = 16};
  expect_refused(Errc::invalid_argument, kernel("add"), config, std::uint64_t{64}, Word{1});
  expect_refused(Errc::invalid_argument, kernel("add"), config, LocalMemory{8}, Word{1});
  expect_refused(Errc::invalid_argument, kernel("add"), config, words, words);
  expect_refused(Errc::invalid_argument, kernel("add"), config, words, LocalMemory{4});
  expect_refused(Errc::invalid_argument, kernel("reverse_groups"), config, words, words);
}

TEST_F(Launches, AWrongArgumentSizeIsRefused) {
  const LaunchConfig config{.global = length};
  expect_refused(Errc::invalid_argument, kernel("add"), config, words, std::uint64_t{1});
  expect_refused(Errc::invalid_argument, kernel("add"), config, words, std::uint8_t{1});
  expect_refused(Errc::invalid_argument, kernel("add"), config, words,
                 Argument::value(nullptr, sizeof(Word)));
}

TEST_F(Launches, AStructOfTheWrongSizeIsRefused) {
  const std::array<Word*, 3> larger{words.data()};
  const std::array<Word*, 1> smaller{words.data()};
  expect_refused(Errc::invalid_argument, kernel("add_through_struct"), {.global = length}, larger);
  expect_refused(Errc::invalid_argument, kernel("add_through_struct"), {.global = length}, smaller);
}

TEST_F(Launches, NoneOrTooMuchLocalMemoryIsRefused) {
  for (const std::size_t bytes :
       {std::size_t{0}, device.properties().extended_local_memory_bytes + 1, size_max}) {
    SCOPED_TRACE(bytes);
    expect_refused(Errc::invalid_argument, kernel("reverse_groups"), {.global = length, .local = 16}, words,
                   LocalMemory{bytes});
  }
}

TEST_F(Launches, ABadShapeIsRefused) {
  const std::size_t most = device.properties().max_work_group_size;
  int index = 0;
  for (const LaunchConfig& config : {LaunchConfig{},
                                     {.global = 10, .local = 4},
                                     {.global = 8, .local = 0},
                                     {.global = {4, 4}, .local = 4},
                                     {.global = 4, .offset = {1, 1}},
                                     {.global = 2 * most, .local = 2 * most},
                                     {.global = {most, 2}, .local = {most, 2}}}) {
    SCOPED_TRACE(index++);
    expect_refused(Errc::invalid_argument, kernel("identify"), config, words);
  }
  expect_refused(Errc::invalid_argument, kernel("rotate_eights"), {.global = length, .local = 4}, words);
  expect_refused(Errc::invalid_argument, kernel("rotate_eights"), {.global = 12}, words);
}

TEST_F(Launches, AShapeThatOverflowsIsRefused) {
  expect_refused(device.capabilities().global_offset ? Errc::out_of_range : Errc::unsupported,
                 kernel("nothing"), {.global = 2, .offset = size_max});
  expect_refused(Errc::out_of_range, kernel("nothing"), {.global = {size_max / 2, size_max / 2}});
}

TEST_F(Launches, SizesAndOffsetsThatTheDriverWouldCutTo32BitsAreRefused) {
  const DeviceProperties& is = device.properties();
  if (is.backend != Backend::level_zero && (is.vendor_id != 0x8086 || is.type != DeviceType::gpu))
    GTEST_SKIP() << "needs Level Zero, or an Intel GPU";
  constexpr std::size_t past_32_bits = (std::size_t{1} << 32U) + 1;
  expect_refused(Errc::out_of_range, kernel("nothing"), {.global = past_32_bits, .local = 1});
  expect_refused(Errc::out_of_range, kernel("nothing"), {.global = past_32_bits - 1, .local = 64});
  expect_refused(Errc::out_of_range, kernel("nothing"), {.global = {1, past_32_bits}});
  if (device.capabilities().global_offset) {
    expect_refused(Errc::out_of_range, kernel("nothing"), {.global = 1, .offset = past_32_bits});
  }
}

TEST_F(Launches, ASpanStandsForItsFirstElement) {
  const auto target = make_words(MemoryKind::shared, 1);
  queue.launch(kernel("add"), {.global = length - 1}, target.span().subspan(1), Word{2});
  queue.finish();
  EXPECT_EQ(target[0], 1U);
  EXPECT_TRUE(all_are(target.span().subspan(1), 3));
}

TEST_F(Launches, APendingOneKeepsItsReachWhenTheKernelIsGivenAnother) {
  const auto first = make_words(MemoryKind::device, 0);
  const auto second = make_words(MemoryKind::shared, 0);
  const Queue other{device};
  for (const Route route : {Route::listed, Route::any}) {
    Hold hold{queue};
    add(queue, first, 1, Route::listed);
    add(other, second, 2, route);
    hold.release();
    device.finish();
  }
  EXPECT_TRUE(all_are(read(first), 2));
  EXPECT_TRUE(all_are(second, 4));
}

TEST_F(Launches, NoDriverKernelOutlastsAFinishBesideAHeldQueue) {
  if (simulator == nullptr) GTEST_SKIP() << "needs a simulated driver";
  const auto total = make_words(MemoryKind::device, 0);
  const Queue stalled{device};
  const Hold stall{stalled};
  const auto alternate = [&](int pairs) {
    for (int pair = 0; pair < pairs; ++pair) {
      add(queue, total, 1, Route::listed);
      add(queue, total, 1, Route::any);
      for (Word* optional : {total.data(), static_cast<Word*>(nullptr)})
        queue.launch(kernel("add_if_given"), {.global = length}, Job{total.data(), 0}, optional, Word{0});
    }
  };
  alternate(1);
  queue.finish();
  const std::size_t before = simulator->live_objects().count("kernel");
  alternate(5);
  queue.finish();
  EXPECT_EQ(simulator->live_objects().count("kernel"), before);
  Hold hold{queue};
  alternate(5);
  hold.release();
  queue.finish();
  EXPECT_EQ(simulator->live_objects().count("kernel"), before);
  EXPECT_TRUE(all_are(read(total), 22));
}

TEST_F(Launches, AForeignOrFreedPointerIsRefused) {
  std::vector<Word> ordinary(length);
  const auto of_another_context = fresh_device().allocate<Word>(length, MemoryKind::shared);
  // From a pool of its own, so that no later allocation takes the address.
  const USMPool pool{device};
  Word* freed = pool.allocate<Word>(length);
  pool.free(freed);
  for (Word* pointer : {ordinary.data(), of_another_context.data(), freed}) {
    expect_refused(Errc::invalid_pointer, kernel("mix_in"), {.global = length}, words, pointer);
    expect_refused(Errc::invalid_pointer, kernel("add"),
                   {.global = length, .reach = Reach::arguments, .also_reaches = {pointer}}, words, Word{1});
  }
}

TEST_F(Launches, AKernelOfAnotherContextIsRefused) {
  Workbench far{fresh_device()};
  expect_refused(Errc::invalid_argument, far.kernel("add"), {.global = length}, words, Word{1});
}

TEST_F(Launches, ABadOneIsRefusedAtOnceAlsoOnAHeldQueue) {
  for_each_obstacle([&](Obstacle obstacle) {
    Hold hold{queue, obstacle};
    EXPECT_ERROR(Errc::invalid_argument, queue.launch(kernel("add"), {.global = length}, words, 1.0));
    EXPECT_ERROR(Errc::invalid_argument, queue.launch(kernel("add_through_struct"), {.global = length}, 1.0));
    hold.release();
    EXPECT_TRUE(is_usable(queue));
  });
}

}  // namespace
}  // namespace capstan::conformance
