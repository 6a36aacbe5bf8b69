#pragma once

#include "core/spirv/binary.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>

namespace capstan::core::spirv {

/// What an id's decorations, its own and its groups', say that matters here.
struct Decorations {
  std::optional<std::uint32_t> spec_id;
  std::size_t alignment = 0;  ///< Of what a pointer points to. Zero if it is not given, or no power of two.
  bool by_value = false;
  bool packed = false;
  bool explicit_layout = false;  ///< Offsets or strides that override OpenCL's rules.
  bool imported = false;
  bool built_in = false;
};

[[nodiscard]] IdMap<Decorations> find_decorations(const Binary& binary);

}  // namespace capstan::core::spirv
