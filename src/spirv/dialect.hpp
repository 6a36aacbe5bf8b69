#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace capstan::spirv {

/// A local variable that holds what a kernel's local parameters point to. Each such parameter is then a
/// `uint`, which is an offset into the variable.
struct LocalArena {
  std::string kernel;
  std::size_t bytes = 0;  ///< Zero for none.

  /// Unless it is 0, the hint of a work-group's size that the kernel gets in place of its own.
  std::size_t size_hint = 0;
};

/// What a driver's OpenCL C has beyond the part that all share. A backend reports it.
struct Dialect {
  enum class GenericPointers {
    none,
    native,
    flat,  ///< With `one_address_space`, global pointers serve.
  };

  enum class SubGroups {
    single,  ///< The driver has none, so each work-item is a sub-group of its own.
    native,
    warps,  ///< NVIDIA's, through inline PTX.
  };

  std::string standard = "CL3.0";  ///< For `-cl-std=`.
  GenericPointers generic_pointers = GenericPointers::none;
  SubGroups sub_groups = SubGroups::single;
  bool one_address_space = false;   ///< As on a CPU, a pointer of any space can hold any address.
  bool ptx = false;                 ///< Inline PTX for compute capability 6.0 or later.
  unsigned compute_capability = 0;  ///< With `ptx`, such as 90 for 9.0.
  bool cycle_counter = false;       ///< Clang's `__builtin_readcyclecounter`.
  bool half = false;
  bool doubles = false;
  bool long_atomics = false;
  bool device_atomics = false;  ///< Atomics and fences reach beyond a work-group.

  bool images = true;
  bool read_write_images = true;  ///< With `images`, as is the next.
  bool writes_3d_images = true;

  // Of native sub-groups.
  bool sub_group_shuffle = false;
  bool sub_group_ballot = false;
  std::vector<std::uint32_t> sub_group_sizes{};  ///< Those that a kernel may require.

  /// Kernels take their global pointers as `ulong`, so that the driver does not check them.
  bool pointers_as_integers = false;

  /// With an arena, its kernel is the only one that is written.
  LocalArena arena{};

  /// Kernels are links of a chain, and take their position from their context.
  bool as_links = false;

  std::size_t max_work_group_size = 1;
  std::size_t max_constant_bytes = 0;
  std::size_t max_local_bytes = 0;

  /// Zero where sub-groups are the driver's.
  [[nodiscard]] unsigned emulated_sub_group_size() const {
    if (sub_groups == SubGroups::native) return 0;
    return sub_groups == SubGroups::warps ? 32 : 1;
  }
};

}  // namespace capstan::spirv
