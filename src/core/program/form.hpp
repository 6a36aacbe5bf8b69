#pragma once

#include <compare>
#include <cstdint>

namespace capstan::core {

/// Which build of a program's SPIR-V a launch runs. Nearly all launches run the usual one, `Form{}`. The
/// others serve arguments that the driver would refuse.
struct Form {
  /// For the quirk `svm_arguments_only`: kernels take their pointers as integers, so that a pointer may be in
  /// no allocation.
  bool takes_integers = false;

  /// For the quirk `padded_local_arguments`: unless this is 0, the kernel has an *arena*, which is a local
  /// variable of this size, and takes each local argument as an offset into it.
  std::uint32_t arena_bytes = 0;

  friend auto operator<=>(const Form&, const Form&) = default;
};

}  // namespace capstan::core
