#pragma once

#include <capstan/detail/api.hpp>

#include <string_view>

namespace capstan {

/// The version of the library in use, as "major.minor.patch".
CAPSTAN_API std::string_view version() noexcept;

}  // namespace capstan
