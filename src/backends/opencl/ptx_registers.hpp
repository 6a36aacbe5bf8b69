#pragma once

// What NVIDIA's multiprocessors hold, and how many of their registers a kernel takes. OpenCL has a query for
// neither.

#include <capstan/device_properties.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace capstan::backend::opencl::ptx {

/// For a compute capability such as 90. Empty before 7.0, and for one that is newer than the table.
[[nodiscard]] std::optional<ComputeUnitLimits> multiprocessor_of(unsigned capability);

/// What a kernel's local variables may take in all, where that is known to be more than the device reports.
/// Otherwise 0.
[[nodiscard]] std::uint64_t most_local_variable_bytes(unsigned capability);

/// The module without its other kernels. The assembler allocates each kernel's registers by themselves.
[[nodiscard]] std::string isolate_kernel(std::string_view text, std::string_view name);

/// Reads the assembler's lines in the log of building such a module with `-cl-nv-verbose`.
[[nodiscard]] std::optional<std::uint32_t> read_register_count(std::string_view log);

/// The compiler ignores `work_group_size_hint`, and may give a kernel too many registers for a group of that
/// size. This adds the limits that the hints call for. Empty if they call for none.
[[nodiscard]] std::optional<std::string> limit_registers(std::string_view text);

}  // namespace capstan::backend::opencl::ptx
