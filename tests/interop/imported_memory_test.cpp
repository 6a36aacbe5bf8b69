// Memory that the application allocated from the driver.

#include "interop_case.hpp"

namespace capstan::interop {
namespace {

std::span<Word> words_of(const ImportedMemory& memory) {
  return {static_cast<Word*>(memory.data()), memory.size_bytes() / sizeof(Word)};
}

TEST_F(Interop, ImportedMemoryServesFillsLaunchesCopiesAndTheHost) {
  for (const MemoryKind kind : all_kinds) {
    SCOPED_TRACE(to_string(kind));
    Raw base = driver.make_memory(array_bytes, kind);
    const ImportedMemory memory = driver.import_memory(base, array_bytes, kind, Ownership::borrow);
    EXPECT_EQ(memory.data(), base);
    EXPECT_EQ(memory.size_bytes(), array_bytes);
    EXPECT_EQ(memory.kind(), kind);
    EXPECT_EQ(memory.device(), device);
    EXPECT_EQ(memory.backend(), device.backend());

    const std::span words = words_of(memory);
    if (kind == MemoryKind::device) {
      queue.fill(words.data(), 1, length);
    } else {
      std::ranges::fill(words, 1);
    }
    bench.add(queue, words, 10, conformance::Route::argument);
    bench.add(queue, words, 100, conformance::Route::listed);
    bench.add(queue, words, 1000, conformance::Route::any);
    queue.finish();
    EXPECT_TRUE(all_are(bench.read(words), 1111));
    if (kind != MemoryKind::device) {
      EXPECT_TRUE(all_are(words, 1111));
    }
    EXPECT_ERROR(Errc::out_of_range, queue.fill(words.data(), 0, length + 1));
    EXPECT_ERROR(Errc::invalid_pointer, deallocate(base));
  }
}

TEST_F(Interop, TheHostDoesNotTouchTheDriversDeviceMemoryThatWasNotImported) {
  if (device.capabilities().memory_model != MemoryModel::usm) GTEST_SKIP() << "needs USM";
  auto* const first = static_cast<Word*>(driver.make_memory(array_bytes, MemoryKind::device));
  auto* const second = static_cast<Word*>(driver.make_memory(array_bytes, MemoryKind::device));
  const std::span ours = device_words(0);
  const auto every = [](std::size_t words) { return Pitch{words * sizeof(Word)}; };
  const Range three_words{sizeof(Word), 3};
  const std::array<Word, 5> given{1, 0, 2, 0, 3};
  std::array<Word, 3> found{};
  queue.copy_region(first, every(3), given.data(), every(2), three_words);
  queue.copy_region(second, every(4), first, every(3), three_words);
  queue.copy_region(ours.data(), every(2), second, every(4), three_words);
  queue.copy_region(first, every(5), ours.data(), every(2), three_words);
  queue.copy_region(found.data(), {}, first, every(5), three_words);
  queue.finish();
  EXPECT_EQ(found, (std::array<Word, 3>{1, 2, 3}));
}

TEST_F(Interop, AnotherContextDoesNotTouchMemoryThatWasNotImported) {
  if (device.capabilities().memory_model != MemoryModel::usm) GTEST_SKIP() << "needs USM";
  const Allocation<Word> theirs = foreign.device.allocate<Word>(6);
  const Pitch every_other{2 * sizeof(Word)};
  const Range three_words{sizeof(Word), 3};
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::shared}) {
    SCOPED_TRACE(to_string(kind));
    auto* const raw = static_cast<Word*>(driver.make_memory(array_bytes, kind));
    const std::array<Word, 6> given{1, 2, 3, 4, 5, 6};
    std::array<Word, 6> found{};
    queue.copy(theirs.data(), given.data(), 6);
    queue.copy(raw, theirs.data(), 6);
    queue.copy_region(theirs.data() + 1, every_other, raw, every_other, three_words);  // 1 1 3 3 5 5
    queue.copy_region(raw, every_other, theirs.data() + 3, {}, three_words);           // 3 2 5 4 5 6
    queue.copy(theirs.data(), raw, 6);
    queue.copy(found.data(), theirs.data(), 6);
    queue.finish();
    EXPECT_EQ(found, (std::array<Word, 6>{3, 2, 5, 4, 5, 6}));
  }
}

TEST_F(Interop, BorrowedMemoryKeepsItsContentsComingAndGoing) {
  const std::span words{static_cast<Word*>(driver.make_memory(array_bytes, MemoryKind::shared)), length};
  Raw raw_queue = driver.make_queue({});
  driver.wait(driver.fill_with_event(raw_queue, words, 40, nullptr));
  {
    const ImportedMemory memory =
        driver.import_memory(words.data(), array_bytes, MemoryKind::shared, Ownership::borrow);
    EXPECT_TRUE(all_are(words, 40));
    conformance::add_on_host(words, 2);
  }
  device.finish();
  EXPECT_EQ(code_of(query_pointer(words.data())), Errc::invalid_pointer);

  const std::span copied = device_words(0);
  driver.copy(raw_queue, copied, words);
  borrow_queue(raw_queue).finish();
  EXPECT_TRUE(all_are(bench.read(copied), 42));
}

TEST_F(Interop, AdoptedMemoryDroppedInFlightLastsUntilItsWorkIsOver) {
  for (const MemoryKind kind : all_kinds) {
    conformance::for_each_obstacle([&](Obstacle obstacle) {
      const std::span result = device_words(0);
      Raw base = driver.make_memory(array_bytes, kind);
      driver.hand_over(Kind::memory, base);
      Hold hold{queue, obstacle};
      std::optional<std::size_t> live;
      {
        const ImportedMemory memory = driver.import_memory(base, array_bytes, kind, Ownership::adopt);
        queue.fill(words_of(memory).data(), 40, length);
        bench.add(queue, words_of(memory), 2);
        queue.copy(result.data(), words_of(memory).data(), length);
        live = driver.references(Kind::memory, base);
      }
      EXPECT_ERROR(Errc::invalid_pointer, queue.fill(static_cast<Word*>(base), 0, length));
      EXPECT_EQ(driver.references(Kind::memory, base), live);
      hold.release();
      device.finish();
      EXPECT_TRUE(all_are(bench.read(result), 42)) << to_string(kind);
      EXPECT_TRUE(!live || eventually([&] { return driver.references(Kind::memory, base) == *live - 1; }));
    });
  }
}

TEST_F(Interop, MemoryThatCapstanAlreadyKnowsOrThatHasNoBytesIsRefused) {
  const auto import = [&](Raw base, std::size_t bytes) {
    return driver.import_memory(base, bytes, MemoryKind::device, Ownership::borrow);
  };
  Raw base = driver.make_memory(array_bytes, MemoryKind::device);
  EXPECT_ERROR(Errc::invalid_argument, import(base, 0));
  const ImportedMemory first = import(base, array_bytes);
  EXPECT_ERROR(Errc::invalid_argument, import(base, array_bytes));
  const NativeMemory slab = driver.native_memory(device_words(0).data()).value();
  EXPECT_ERROR(Errc::invalid_argument, import(slab.base, slab.size));
  EXPECT_TRUE(query_pointer(base)->is_imported);
}

TEST_F(Interop, UsmIsCheckedAgainstTheDriver) {
  if (device.capabilities().memory_model != MemoryModel::usm) GTEST_SKIP() << "needs USM";
  auto* const base = static_cast<Word*>(driver.make_memory(array_bytes, MemoryKind::device));
  Word on_stack = 0;
  constexpr Ownership adopt = Ownership::adopt;
  EXPECT_ERROR(Errc::invalid_argument, driver.import_memory(base, array_bytes, MemoryKind::host, adopt));
  EXPECT_ERROR(Errc::invalid_argument,
               driver.import_memory(base, conformance::mebibyte, MemoryKind::device, adopt));
  EXPECT_ERROR(Errc::invalid_argument,
               driver.import_memory(base + 1, sizeof(Word), MemoryKind::device, adopt));
  EXPECT_ERROR(Errc::invalid_argument,
               driver.import_memory(&on_stack, sizeof(Word), MemoryKind::host, adopt));
}

}  // namespace
}  // namespace capstan::interop
