#pragma once

#include <capstan/detail/api.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace capstan {

/// A specialization constant that a module declares.
struct SpirvConstant {
  std::uint32_t id;  ///< Its `SpecId`.
  std::size_t size;  ///< In bytes; a boolean takes one.
};

/// What a SPIR-V module holds and needs.
struct SpirvContents {
  std::vector<std::string> kernels;      ///< In the module's order. A library has none.
  std::vector<SpirvConstant> constants;  ///< Sorted by id, each once.
  std::vector<std::string> imports;      ///< Functions and variables that it uses and does not define.
};

/// Reads a module as `Program::from_spirv` does, with no device. A malformed one is `Errc::invalid_program`.
/// The limit is `max_program_bytes`.
CAPSTAN_API SpirvContents inspect_spirv(std::span<const std::byte> module);

}  // namespace capstan
