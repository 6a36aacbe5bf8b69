#pragma once

#include "core/spirv/binary.hpp"

#include <cstdint>
#include <optional>

namespace capstan::core::spirv {

/// What an id's decorations, its own and its groups', say that matters here.
struct Decorations {
  std::optional<std::uint32_t> spec_id;
  bool by_value = false;
  bool packed = false;
  bool explicit_layout = false;  ///< Offsets or strides that override OpenCL's rules.
  bool imported = false;
  bool built_in = false;
};

[[nodiscard]] IdMap<Decorations> find_decorations(const Binary& binary);

}  // namespace capstan::core::spirv
