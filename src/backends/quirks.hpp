#pragma once

#include <array>
#include <string_view>

namespace capstan::backend {

/// The driver faults that a device has. A backend sets them, and `CAPSTAN_QUIRKS` can add to them.
struct Quirks {
  bool host_held_callbacks = false;
  bool stuck_pointer_arguments = false;
};

struct QuirkEntry {
  bool Quirks::* flag;
  std::string_view name;
  std::string_view reason;
};

inline constexpr std::array quirk_table{
    // Reported for Intel Data Center GPU Max under OpenCL. Test: conformance.stuck_user_events.
    QuirkEntry{&Quirks::host_held_callbacks, "host_held_callbacks",
               "user events may not wake a queue, so commands behind a callback are held on the host"},
    // NVIDIA 580 ignores a null SVM pointer, and refuses to launch after a null buffer has replaced a
    // pointer.
    // Test: conformance.stuck_pointers.
    QuirkEntry{&Quirks::stuck_pointer_arguments, "stuck_pointer_arguments",
               "a pointer argument cannot be changed to null, so the driver's kernel is made anew for that"},
};

}  // namespace capstan::backend
