#pragma once

#include <string>
#include <string_view>

namespace capstan::core {

/// `pattern` with `%p` replaced by the process id, and `%%` by a percent sign.
std::string expand_trace_path(std::string_view pattern, long process);

/// Starts to write the file that `CAPSTAN_TRACE` names, if any. What goes wrong, now or later, is reported
/// once on stderr, and the program goes on. Called once, before any queue is made.
void start_trace_file();

/// Ends that file, at exit.
void end_trace_file() noexcept;

}  // namespace capstan::core
