#include "peers.hpp"

#include "entry.hpp"

#include <map>
#include <mutex>
#include <utility>

namespace capstan::hip {
namespace {

struct Link {
  bool is_enabled = false;  ///< As HIP sees it.
  bool stays_on = false;    ///< In Capstan: for a pool, or because it was on before.
};

struct Links {
  std::mutex mutex;
  std::map<std::pair<const Device*, const Device*>, Link> by_user_and_owner;
};

Links& links() {
  static auto* const all = new Links;
  return *all;
}

/// Needs the mutex, as do the next two.
Link& link_between(const Device& user, const Device& owner) {
  const Link fresh{.stays_on = user.handle().is_peer_access_enabled(owner.handle())};
  return links().by_user_and_owner.try_emplace({&user, &owner}, fresh).first->second;
}

void turn_on(const Device& user, const Device& owner) {
  const PeerSupport support = user.handle().peer_support(owner.handle());
  if (!support.access) fail(hipErrorInvalidDevice, support.reason);
  if (!user.handle().is_peer_access_enabled(owner.handle())) user.handle().enable_peer_access(owner.handle());
}

/// False if it was not enabled.
bool disable(const Device& user, const Device& owner) {
  Link& link = link_between(user, owner);
  if (link.is_enabled && !link.stays_on) user.handle().disable_peer_access(owner.handle());
  return std::exchange(link.is_enabled, false);
}

}  // namespace

void open_pools_to(const Device& user, const Device& owner) {
  const std::lock_guard lock{links().mutex};
  Link& link = link_between(user, owner);
  turn_on(user, owner);
  link.stays_on = true;
}

void disable_peers_of(const Device& device) {
  const std::lock_guard lock{links().mutex};
  for (const Device* const other : devices()) {
    disable(device, *other);
    disable(*other, device);
  }
}

CAPSTAN_HIP_BEGIN_API

hipError_t hipDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return entry(__func__, [&] {
    int& result = required(can_access, "the place for the answer");
    result =
        device_at(device).handle().peer_support(device_at(peer).handle()).access && device != peer ? 1 : 0;
  });
}

hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int device, int peer) {
  return entry(__func__, [&] {
    int& result = required(value, "the place for the value");
    require(device != peer, hipErrorInvalidDevice, "a device is not its own peer");
    const PeerSupport support = device_at(device).handle().peer_support(device_at(peer).handle());
    result =
        [&] {
          switch (attribute) {
            case hipDevP2PAttrPerformanceRank:  // Lower is better.
              return !support.direct_copy;
            case hipDevP2PAttrAccessSupported:
              return support.access;
            case hipDevP2PAttrNativeAtomicSupported:
              return support.atomics;
            case hipDevP2PAttrHipArrayAccessSupported:
              return false;
          }
          fail(hipErrorInvalidValue, "there is no such attribute");
        }()
            ? 1
            : 0;
  });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return entry(__func__, [&] {
    const Device& user = current_device();
    const Device& owner = device_at(peer);
    require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
    require(&user != &owner, hipErrorInvalidDevice, "a device is not its own peer");
    const std::lock_guard lock{links().mutex};
    Link& link = link_between(user, owner);
    require(!link.is_enabled, hipErrorPeerAccessAlreadyEnabled, "it has been enabled for this peer");
    turn_on(user, owner);
    link.is_enabled = true;
  });
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  return entry(__func__, [&] {
    const std::lock_guard lock{links().mutex};
    require(disable(current_device(), device_at(peer)), hipErrorPeerAccessNotEnabled,
            "it has not been enabled for this peer");
  });
}

CAPSTAN_HIP_END_API

}  // namespace capstan::hip
