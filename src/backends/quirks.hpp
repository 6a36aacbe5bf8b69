#pragma once

#include <array>
#include <string_view>

namespace capstan::backend {

/// The driver faults that a device has. A backend sets them, and `CAPSTAN_QUIRKS` can add to them.
struct Quirks {
  bool host_held_callbacks = false;
};

struct QuirkEntry {
  bool Quirks::* flag;
  std::string_view name;
  std::string_view reason;
};

inline constexpr std::array quirk_table{
    // Reported for Intel Data Center GPU Max under OpenCL. The conformance suite runs with it on the
    // simulated
    // driver whose user events never wake a queue.
    QuirkEntry{&Quirks::host_held_callbacks, "host_held_callbacks",
               "user events may not wake a queue, so commands behind a callback are held on the host"},
};

}  // namespace capstan::backend
