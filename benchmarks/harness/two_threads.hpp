#pragma once

#include "harness/side.hpp"

namespace capstan::bench {

/// Runs two sides at once, on two threads. An operation is one of each.
SidePtr on_two_threads(SidePtr first, SidePtr second);

}  // namespace capstan::bench
