// Copies between all the devices of a context, whichever can reach which.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <numeric>

namespace capstan::conformance {
namespace {

class AllDevices : public testing::Test, public DriverAudit {
 protected:
  void SetUp() override {
    std::vector<Device> members = Device::select().context().devices();
    if (members.size() < 2) GTEST_SKIP() << "needs two devices on one platform";
    while (members.size() > 3) members.pop_back();
    devices = Context{members}.devices();
  }

  /// Runs `body` with a queue of each device, for each ordered pair of devices.
  void for_each_route(
      const std::function<void(const Queue&, const Device& to, const Device& from)>& body) const {
    for (const Device& on : devices) {
      const Queue queue{on};
      for (const Device& to : devices) {
        for (const Device& from : devices) {
          SCOPED_TRACE(*from.selector() + " to " + *to.selector() + " on " + *on.selector());
          body(queue, to, from);
        }
      }
    }
  }

  static std::vector<Word> counting(std::size_t count) {
    std::vector<Word> words(count);
    std::iota(words.begin(), words.end(), 1);
    return words;
  }

  std::vector<Device> devices;
};

TEST_F(AllDevices, AnyQueueCopiesBetweenAnyTwoInOrderAndWithoutWaiting) {
  const std::vector<Word> original = counting(length);
  for_each_route([&](const Queue& queue, const Device& to, const Device& from) {
    for (const MemoryKind kind : {MemoryKind::device, MemoryKind::shared}) {
      auto source = from.allocate<Word>(length, kind);
      const auto target = to.allocate<Word>(length, kind);
      std::vector<Word> result(length);
      Event done;
      Hold hold{queue};
      queue.copy(source.data(), original.data(), length);
      queue.copy(target.data(), source.data(), length);
      source.reset();
      queue.copy(result.data(), target.data(), length, {.signal = &done});
      EXPECT_FALSE(done.query());
      hold.release();
      done.wait();
      EXPECT_EQ(result, original);
    }
  });
}

TEST_F(AllDevices, ALongCopyAndABoxArriveWhole) {
  constexpr std::size_t count = (std::size_t{17} << 20U) / sizeof(Word) + 1;
  const std::vector<Word> original = counting(count);
  const Queue queue{devices.back()};
  const auto source = devices[devices.size() - 2].allocate<Word>(count);
  const auto target = devices.back().allocate<Word>(count);
  std::vector<Word> result(count);
  queue.copy(source.data(), original.data(), count);
  queue.copy(target.data(), source.data(), count);
  queue.copy(result.data(), target.data(), count);
  queue.finish();
  EXPECT_TRUE(result == original);

  // Two slices, each of more rows than are staged at once.
  constexpr std::size_t width = 20'000;
  constexpr std::size_t rows = 60;
  constexpr std::size_t row_pitch = width + 7;
  constexpr std::size_t slice_pitch = row_pitch * (rows + 1);
  queue.copy_region(target.data(), {}, source.data(), {row_pitch * sizeof(Word), slice_pitch * sizeof(Word)},
                    {width * sizeof(Word), rows, 2});
  queue.copy(result.data(), target.data(), count);
  queue.finish();
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / width;
    const std::size_t origin =
        row < 2 * rows ? row / rows * slice_pitch + row % rows * row_pitch + i % width : i;
    if (result[i] != original[origin]) FAIL() << "word " << i << " is " << result[i];
  }
}

TEST_F(AllDevices, AnyOneCallOfACopyBetweenThemMayFail) {
  if (simulator == nullptr) GTEST_SKIP() << "needs a simulated driver";
  const std::vector<Word> original = counting(length);
  const Queue queue{devices.back()};
  const auto source = devices[devices.size() - 2].allocate<Word>(length);
  const auto target = devices.back().allocate<Word>(length);
  queue.copy(source.data(), original.data(), length);
  for (std::uint64_t nth = 1; !HasFailure(); ++nth) {
    SCOPED_TRACE("with call " + std::to_string(nth) + " failing");
    queue.fill(target.data(), 0, length);
    queue.finish();
    simulator->fail_nth_call(nth);
    const std::optional<Error> error = error_of([&] {
      queue.copy(target.data(), source.data(), length);
      queue.finish();
    });
    const bool fired = simulator->failure_fired();
    simulator->clear_failures();
    error_of([&] { queue.finish(); });
    std::vector<Word> result(length);
    queue.copy(result.data(), target.data(), length);
    queue.finish();
    EXPECT_TRUE(error || result == original);
    if (fired) continue;
    EXPECT_FALSE(error);
    break;
  }
}

}  // namespace
}  // namespace capstan::conformance
