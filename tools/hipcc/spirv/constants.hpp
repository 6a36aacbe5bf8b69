#pragma once

#include "hipcc/spirv/draft.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace capstan::hipcc {

/// A place in a variable of the module.
struct Address {
  Id variable;
  std::int64_t offset;
};

/// Where a pointer points, if casts and constant indices are all that lie between it and a variable.
[[nodiscard]] std::optional<Address> address_of(const Draft& draft, Id pointer);

/// What a variable holds when the program starts.
struct InitialValue {
  struct Pointer {
    std::size_t offset;
    Address target;
  };

  std::string bytes;  ///< Zeros follow.
  std::vector<Pointer> pointers;
};

[[nodiscard]] InitialValue initial_value(const Draft& draft, const Statement& variable);

}  // namespace capstan::hipcc
