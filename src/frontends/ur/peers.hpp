#pragma once

#include "context.hpp"

namespace capstan::ur {

// UR enables peer access between devices, and Capstan within a context. So each context is kept in step with
// what has been enabled, from `follow_peer_access` to `stop_following_peer_access`.

void follow_peer_access(Context& context);
void stop_following_peer_access(Context& context) noexcept;

}  // namespace capstan::ur
