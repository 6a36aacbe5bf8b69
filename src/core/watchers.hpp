#pragma once

#include "core/record.hpp"

#include <functional>
#include <optional>

namespace capstan::core {

using Watcher = std::function<void(const std::optional<Error>&)>;

/// Calls `watcher` on a worker once `record` is complete. The watchers of one timeline share a worker for as
/// long as they come in its order, so many pending ones cost one thread, and none waits for a later position.
void watch(Record record, Watcher watcher);

}  // namespace capstan::core
