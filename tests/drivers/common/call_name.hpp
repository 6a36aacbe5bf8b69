#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace capstan::sim {

/// The name of an entry point, as a template argument.
template <std::size_t Size>
struct CallName {
  constexpr CallName(const char (&literal)[Size]) { std::copy_n(literal, Size, text.begin()); }
  std::array<char, Size> text{};
};

}  // namespace capstan::sim
