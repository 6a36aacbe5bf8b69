#pragma once

#include "core/spirv/binary.hpp"
#include "core/spirv/decorations.hpp"

#include <cstddef>
#include <optional>

namespace capstan::core::spirv {

/// What is known of a type. The defaults are those of a type of which nothing is.
struct Type {
  std::optional<std::size_t> size{};  ///< By OpenCL's rules. Empty if it is uncertain or over 2 GiB.
  std::size_t alignment = 1;
  bool may_hold_pointer = true;  ///< False if it is proven neither to be nor to contain a pointer.
};

[[nodiscard]] IdMap<Type> find_types(const Binary& binary, const IdMap<Decorations>& decorations);

}  // namespace capstan::core::spirv
