// Kernels and fills on the device memory of another device.
#include "support/fixture.hpp"
#include "support/gates.hpp"

namespace capstan::conformance {
namespace {

constexpr std::array routes_to_a_peer{Route::argument, Route::listed, Route::any};

/// `user` can reach the memory of `owner`, and has not enabled that.
class PeerAccess : public testing::Test, public DriverAudit {
 protected:
  void SetUp() override {
    const Device selected = Device::select();
    // The last one, which on the simulated driver does not reach back.
    std::optional<Device> peer;
    for (const Device& other : selected.context().devices()) {
      if (other != selected && selected.peer_support(other).access) peer = other;
    }
    if (!peer) GTEST_SKIP() << "needs two devices with PeerSupport::access";
    const std::vector<Device> pair = Context{std::vector{selected, *peer}}.devices();
    user.emplace(pair[0]);
    owner.emplace(pair[1]);
  }

  void enable() const { user->device.enable_peer_access(owner->device); }
  void disable() const { user->device.disable_peer_access(owner->device); }

  /// An array of 40s from a pool of the owner, at the start of `count` words.
  [[nodiscard]] Allocation<Word> forties(const USMPool& pool, std::size_t count = length) const {
    Allocation<Word> words{pool.allocate<Word>(count), length};
    owner->queue.fill(words.data(), 40, length);
    owner->queue.finish();
    return words;
  }

  testing::AssertionResult reaches(const Allocation<Word>& words, Route route) {
    user->add(user->queue, words, 2, route);
    user->queue.finish();
    return all_are(owner->read(words), 42);
  }

  void expect_refused(const Allocation<Word>& words) {
    EXPECT_ERROR(Errc::invalid_pointer, user->add(user->queue, words, 1));
    EXPECT_ERROR(Errc::invalid_pointer, user->add(user->queue, words, 1, Route::listed));
    EXPECT_ERROR(Errc::invalid_pointer, user->queue.fill(words.data(), 0, length));
  }

  std::optional<Workbench> user;
  std::optional<Workbench> owner;
};

TEST_F(PeerAccess, EnablingCoversAllocationsAndPoolsFromBeforeAndAfter) {
  constexpr std::size_t beyond_a_slab = (std::size_t{9} << 20U) / sizeof(Word);
  for (const Route route : routes_to_a_peer) {
    SCOPED_TRACE("route " + std::to_string(static_cast<int>(route)));
    // Each route gets new slabs, or it would profit from what the last one made resident.
    owner->device.default_pool().trim();
    const USMPool old_pool{owner->device};
    const auto plain_before = forties(owner->device.default_pool());
    const auto pooled_before = forties(old_pool);
    const auto own = user->make_words(MemoryKind::device, 0);
    user->add(user->queue, own, 1, route);

    enable();
    EXPECT_TRUE(reaches(plain_before, route));
    EXPECT_TRUE(reaches(pooled_before, route));
    EXPECT_TRUE(reaches(forties(owner->device.default_pool(), beyond_a_slab), route));
    EXPECT_TRUE(reaches(forties(old_pool, beyond_a_slab), route));
    EXPECT_TRUE(reaches(forties(USMPool{owner->device}), route));
    disable();
  }
}

TEST_F(PeerAccess, ATemporaryOfTheOwnerIsFilledAndChangedByItsPeerInOrder) {
  enable();
  std::vector<Word> result(length);
  Event changed;
  Hold hold{owner->queue};
  {
    const Temporary<Word> words{length, owner->queue};
    user->queue.fill(words.data(), 39, length, {.after = {owner->queue.record()}});
    user->add(user->queue, words, 2, Route::any, {.signal = &changed});
    owner->add(owner->queue, words, 1, Route::argument, {.after = {changed}});
    owner->queue.copy(result.data(), words.data(), length);
  }
  hold.release();
  owner->queue.finish();
  EXPECT_TRUE(all_are(result, 42));
}

TEST_F(PeerAccess, ALaunchIsRefusedUntilItsOwnDirectionIsEnabled) {
  const auto words = owner->make_words(MemoryKind::device, 40);
  const auto own = user->make_words(MemoryKind::device, 7);
  expect_refused(words);
  EXPECT_ERROR_SAYING(Errc::invalid_pointer, "enable_peer_access", user->add(user->queue, words, 1));
  enable();
  EXPECT_ERROR(Errc::invalid_pointer, owner->add(owner->queue, own, 1));
  EXPECT_TRUE(reaches(words, Route::argument));
  EXPECT_TRUE(all_are(user->read(own), 7));
}

TEST_F(PeerAccess, DisablingRefusesTheVeryLaunchThatRanJustBefore) {
  const auto words = owner->make_words(MemoryKind::device, 0);
  for (const Route route : {Route::argument, Route::listed}) {
    enable();
    for (int i = 0; i < 3; ++i) user->add(user->queue, words, 7, route);
    disable();
    EXPECT_ERROR(Errc::invalid_pointer, user->add(user->queue, words, 7, route));
    expect_refused(words);
  }
  user->queue.finish();
  EXPECT_TRUE(all_are(owner->read(words), 42));
  EXPECT_TRUE(user->is_usable(user->queue));
}

TEST_F(PeerAccess, DisablingLeavesSubmittedCommandsAlone) {
  for_each_obstacle([&](Obstacle obstacle) {
    for (const Route route : routes_to_a_peer) {
      const auto words = forties(USMPool{owner->device});
      enable();
      Hold hold{user->queue, obstacle};
      user->add(user->queue, words, 2, route);
      disable();
      hold.release();
      user->queue.finish();
      EXPECT_TRUE(all_are(owner->read(words), 42));
    }
  });
}

TEST_F(PeerAccess, MemoryFreedUnderAPeersLaunchIsNotReusedOrReleasedBeforeIt) {
  enable();
  const USMPool pool{owner->device};
  auto words = forties(pool);
  std::vector<Word> result(length);
  Hold hold{user->queue};
  user->add(user->queue, words, 2);
  user->queue.copy(result.data(), words.data(), length);
  words.reset();
  pool.trim();
  auto next = forties(pool);
  hold.release();
  user->queue.finish();
  EXPECT_TRUE(all_are(result, 42));
  EXPECT_TRUE(all_are(owner->read(next), 40));

  // Nor does a later launch declare a slab that has gone.
  next.reset();
  owner->device.finish();
  pool.trim();
  EXPECT_TRUE(reaches(owner->make_words(MemoryKind::device, 40), Route::any));
}

TEST_F(PeerAccess, ACopyThatCanBeDirectIsOneDriverCallWithNothingEnabled) {
  if (simulator == nullptr) GTEST_SKIP() << "needs a simulated driver";
  const auto from = owner->make_words(MemoryKind::device, 42);
  const auto to = user->make_words(MemoryKind::device, 0);
  const std::uint64_t before = simulator->calls(calls_of(*simulator).copy);
  user->queue.copy(to.data(), from.data(), length);
  user->queue.finish();
  EXPECT_EQ(simulator->calls(calls_of(*simulator).copy) - before, 1U);
  EXPECT_TRUE(all_are(user->read(to), 42));
  expect_refused(from);
}

}  // namespace
}  // namespace capstan::conformance
