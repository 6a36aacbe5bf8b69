#include "peers.hpp"

#include "answer.hpp"
#include "api.hpp"
#include "entry.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

namespace capstan::ur {
namespace {

struct PeerLink {
  Ref<Device> user;
  Ref<Device> owner;
};

struct PeerRegistry {
  std::mutex mutex;
  std::vector<PeerLink> links;
  std::vector<Context*> contexts;

  /// Never destroyed.
  static PeerRegistry& get() {
    static auto* const registry = new PeerRegistry;
    return *registry;
  }

  auto find(const Device& user, const Device& owner) {
    return std::ranges::find_if(links, [&](const PeerLink& link) {
      return link.user->handle().is_same_hardware(user.handle()) &&
             link.owner->handle().is_same_hardware(owner.handle());
    });
  }
};

const Device* whole_of(const Device* device) {
  return device->parent() != nullptr ? whole_of(device->parent()) : device;
}

/// The parts of one device always reach each other.
void set_peer_access(const Context& context, const Device& user, const Device& owner, bool is_enabled) {
  const std::optional<std::size_t> from = context.find(user);
  const std::optional<std::size_t> to = context.find(owner);
  if (!from || !to || whole_of(&user) == whole_of(&owner)) return;
  const capstan::Device& device = context.member(*from);
  if (device.is_peer_access_enabled(context.member(*to)) == is_enabled) return;
  is_enabled ? device.enable_peer_access(context.member(*to))
             : device.disable_peer_access(context.member(*to));
}

/// Parts of different devices are at home in different contexts, so the question goes to the wholes.
PeerSupport support_between(const Device& user, const Device& owner) {
  return whole_of(&user)->handle().peer_support(whole_of(&owner)->handle());
}

void peer_enable(Device& user, Device& owner) {
  if (const PeerSupport support = support_between(user, owner); !support.access)
    fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, support.reason);
  PeerRegistry& registry = PeerRegistry::get();
  const std::lock_guard lock{registry.mutex};
  require(registry.find(user, owner) == registry.links.end(), UR_RESULT_ERROR_INVALID_OPERATION,
          "peer access is enabled already");
  for (const Context* context : registry.contexts) set_peer_access(*context, user, owner, true);
  registry.links.push_back({user, owner});
}

void peer_disable(Device& user, Device& owner) {
  PeerRegistry& registry = PeerRegistry::get();
  const std::lock_guard lock{registry.mutex};
  const auto link = registry.find(user, owner);
  require(link != registry.links.end(), UR_RESULT_ERROR_INVALID_OPERATION, "peer access is not enabled");
  for (const Context* context : registry.contexts) set_peer_access(*context, user, owner, false);
  registry.links.erase(link);
}

void peer_get_info(Device& user, Device& owner, ur_exp_peer_info_t query, Answer answer) {
  if (query > UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT) refuse_enumerator();
  const PeerSupport support = support_between(user, owner);
  answer.give<int>((query == UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT ? support.access : support.atomics) ? 1
                                                                                                         : 0);
}

}  // namespace

void follow_peer_access(Context& context) {
  PeerRegistry& registry = PeerRegistry::get();
  const std::lock_guard lock{registry.mutex};
  for (const PeerLink& link : registry.links) set_peer_access(context, *link.user, *link.owner, true);
  registry.contexts.push_back(&context);
}

void stop_following_peer_access(Context& context) noexcept {
  PeerRegistry& registry = PeerRegistry::get();
  const std::lock_guard lock{registry.mutex};
  std::erase(registry.contexts, &context);
}

void bind_peer_functions(Api& api) {
  api.urUsmP2PEnablePeerAccessExp = entry<peer_enable>;
  api.urUsmP2PDisablePeerAccessExp = entry<peer_disable>;
  api.urUsmP2PPeerAccessGetInfoExp = entry<peer_get_info>;
}

}  // namespace capstan::ur
