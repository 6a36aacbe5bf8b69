#pragma once

#include <ur_api.h>

namespace capstan::ur {

/// Writes to stderr from the level that `UR_LOG_CAPSTAN=level:NAME` gives, and to the client's callback.
void log(ur_logger_level_t level, const char* message) noexcept;

void set_log_callback(ur_logger_callback_t callback, void* data, ur_logger_level_t level);
void set_log_callback_level(ur_logger_level_t level);

}  // namespace capstan::ur
