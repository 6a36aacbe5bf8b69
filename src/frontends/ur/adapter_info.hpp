#pragma once

#include "answer.hpp"

namespace capstan::ur {

/// Answers the device queries that depend on the adapter alone, and refuses any other.
void answer_for_any_device(ur_device_info_t query, const Answer& answer);

}  // namespace capstan::ur
