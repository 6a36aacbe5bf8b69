// What devices say of each other, and cases on all of them at once.
#include "support/fixture.hpp"
#include "support/gates.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace capstan::conformance {
namespace {

/// Every selected device, in new contexts that span what the default ones do.
std::vector<Device> fresh_selection() {
  const std::vector<Device> selected = Device::select_all();
  std::vector<Context> seen;
  std::vector<Device> devices;
  for (const Device& device : selected) {
    if (std::ranges::count(seen, device.context()) != 0) continue;
    seen.push_back(device.context());
    std::vector<Device> members = selected;
    std::erase_if(members, [&](const Device& other) { return other.context() != device.context(); });
    for (const Device& member : Context{members}.devices()) devices.push_back(member);
  }
  return devices;
}

class PeerQueries : public testing::Test, public DriverAudit {
 protected:
  void for_each_pair(const std::function<void(const Device& device, const Device& owner)>& body) const {
    for (const Device& device : devices) {
      for (const Device& owner : devices) {
        SCOPED_TRACE(*device.selector() + " on the memory of " + *owner.selector());
        body(device, owner);
      }
    }
  }

  static void expect_strangers(const Device& device, const Device& owner) {
    const PeerSupport support = device.peer_support(owner);
    EXPECT_FALSE(support.access || support.atomics || support.direct_copy);
    EXPECT_FALSE(support.reason.empty());
    if (device.backend() != owner.backend()) {
      EXPECT_TRUE(contains(support.reason, "backend"));
    } else if (device.is_same_hardware(owner)) {
      EXPECT_TRUE(contains(support.reason, "context"));
    }
    EXPECT_FALSE(device.is_peer_access_enabled(owner));
    EXPECT_ERROR_SAYING(Errc::unsupported, support.reason, device.enable_peer_access(owner));
    EXPECT_ERROR(Errc::peer_access_not_enabled, device.disable_peer_access(owner));
  }

  static void expect_one_device(const Device& device, const Device& owner) {
    const PeerSupport support = device.peer_support(owner);
    EXPECT_TRUE(support.access && support.direct_copy) << support.reason;
    EXPECT_ERROR(Errc::peer_access_already_enabled, device.enable_peer_access(owner));
    EXPECT_ERROR(Errc::invalid_argument, device.disable_peer_access(owner));
    EXPECT_TRUE(device.is_peer_access_enabled(owner));
  }

  const std::vector<Device> devices = fresh_selection();
};

TEST_F(PeerQueries, EveryPairHasAnAnswerAndEachNoHasAReason) {
  for_each_pair([](const Device& device, const Device& owner) {
    const PeerSupport support = device.peer_support(owner);
    EXPECT_EQ(support.reason.empty(), support.access && support.atomics && support.direct_copy)
        << support.reason;
    EXPECT_TRUE(support.access || !support.atomics);
    EXPECT_EQ(device.is_peer_access_enabled(owner), device == owner);
  });
}

TEST_F(PeerQueries, ADeviceCanAlwaysDoEverythingWithItsOwnMemory) {
  for (const Device& device : devices) {
    expect_one_device(device, device);
    EXPECT_TRUE(device.peer_support(device).atomics);
  }
}

TEST_F(PeerQueries, ThePartsOfADeviceAlwaysReachEachOther) {
  const std::vector<Device> parts = Device::select().sub_devices();
  if (parts.size() < 2) GTEST_SKIP() << "needs a device with sub-devices";
  const std::vector<Device> fresh = Context{parts}.devices();
  expect_one_device(fresh[0], fresh[1]);
  expect_one_device(fresh[1], fresh[0]);
}

TEST_F(PeerQueries, AnotherContextOrBackendIsOutOfReachEvenOnTheSameHardware) {
  const Device outsider = Device::select();
  for (const Device& device : devices) {
    expect_strangers(device, outsider);
    expect_strangers(outsider, device);
  }
  for_each_pair([](const Device& device, const Device& owner) {
    if (device.context() != owner.context()) expect_strangers(device, owner);
  });
}

TEST_F(PeerQueries, EnablingAndDisablingFollowTheAnswerWithAnErrorForEachMistake) {
  for_each_pair([](const Device& device, const Device& owner) {
    if (device == owner) return;
    EXPECT_ERROR(Errc::peer_access_not_enabled, device.disable_peer_access(owner));
    if (const PeerSupport support = device.peer_support(owner); !support.access) {
      EXPECT_ERROR_SAYING(Errc::unsupported, support.reason, device.enable_peer_access(owner));
    } else {
      device.enable_peer_access(owner);
      EXPECT_ERROR(Errc::peer_access_already_enabled, device.enable_peer_access(owner));
      EXPECT_TRUE(device.is_peer_access_enabled(owner));
      EXPECT_FALSE(owner.is_peer_access_enabled(device));
      device.disable_peer_access(owner);
      EXPECT_ERROR(Errc::peer_access_not_enabled, device.disable_peer_access(owner));
    }
    EXPECT_FALSE(device.is_peer_access_enabled(owner));
  });
}

TEST_F(PeerQueries, TheSimulatedMatrixIsReportedByDirection) {
  if (sim::Control::find(sim::Api::level_zero) == nullptr) GTEST_SKIP() << needs_level_zero;
  const std::vector<Device> cards = Device::select_all("level_zero:*");
  const char* const count = std::getenv("CAPSTAN_SIM_DEVICES");  // NOLINT(concurrency-mt-unsafe)
  ASSERT_EQ(cards.size(), count != nullptr ? std::stoul(count) : 3);

  // For each group of three, with a row for each device: 'A' is access with atomics, and 'a' without.
  constexpr std::array<std::string_view, 3> group{"AAa", "AA-", "--A"};
  for (std::size_t row = 0; row < cards.size(); ++row) {
    for (std::size_t column = 0; column < cards.size(); ++column) {
      SCOPED_TRACE(std::to_string(row) + " on the memory of " + std::to_string(column));
      const char expected = row / 3 == column / 3 ? group[row % 3][column % 3] : '-';
      const PeerSupport support = cards[row].peer_support(cards[column]);
      EXPECT_EQ(support.access, expected != '-');
      EXPECT_EQ(support.direct_copy, expected != '-');
      EXPECT_EQ(support.atomics, expected == 'A');
    }
  }
}

using PeerRing = PeerQueries;

TEST_F(PeerRing, DataPassesThroughEveryDeviceAndBackWithoutAWaitOnTheHost) {
  if (devices.size() < 2) GTEST_SKIP() << "needs two devices";
  std::vector<Word> original(length);
  std::iota(original.begin(), original.end(), 1);
  std::vector<Word> result(length);
  std::vector<Device> route = devices;
  route.insert(route.end(), devices.rbegin() + 1, devices.rend());

  Queue queue{route.front()};
  auto words = route.front().allocate<Word>(length);
  Event arrived;
  Hold hold{queue};
  queue.copy(words.data(), original.data(), length, {.signal = &arrived});
  for (const Device& device : std::span{route}.subspan(1)) {
    queue = Queue{device};
    auto next = device.allocate<Word>(length);
    queue.copy(next.data(), words.data(), length, {.after = {arrived}, .signal = &arrived});
    words = std::move(next);
  }
  queue.copy(result.data(), words.data(), length);
  EXPECT_FALSE(queue.query());
  hold.release();
  queue.finish();
  EXPECT_EQ(result, original);
}

}  // namespace
}  // namespace capstan::conformance
