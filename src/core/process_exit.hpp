#pragma once

// Drivers crash if exit tears them down while they compile or run, and their static objects die in no fixed
// order with the user's. So exit has two stages.
//
// 1. Before any static object is destroyed, running work gets some seconds to end. Queues with host steps
//    pending halt: their callbacks could touch what main's return has destroyed. Releases skip the driver
//    from here on.
// 2. Before the drivers' own load-time objects are destroyed, the same is done for what static destructors
//    have submitted since, and every queue halts.
//
// Each stage ends once Capstan's own threads have left the drivers.
//
// When a thread other than the main one calls exit, both stages run at the time of the second.

#include <capstan/error.hpp>

#include <memory>

namespace capstan::core {

class Timeline;

/// Registers stage 2. Called once, after the drivers have been loaded.
void arm_exit_handler();

/// Whether stage 2 is over, and no driver may be called.
bool drivers_are_gone() noexcept;

/// What calls get that come too late.
Error exit_error();

/// Tells exit of a queue's timeline, for as long as the queue exists.
void watch_at_exit(const std::shared_ptr<Timeline>& timeline);
void forget_at_exit(const std::shared_ptr<Timeline>& timeline) noexcept;

}  // namespace capstan::core
