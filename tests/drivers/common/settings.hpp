#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::sim {

/// The comma-separated words in an environment variable; the first of `choices` if it is unset or empty.
/// Any other word ends the process with a message, since a test would otherwise pass for the wrong reason.
std::vector<std::string> read_list_setting(const char* variable,
                                           std::initializer_list<std::string_view> choices);

/// Whether a variable that may be `off` (the default) or `on` is on.
bool read_switch(const char* variable, std::string_view off, std::string_view on);

/// The number in a variable, or `fallback` if it is unset or empty. One out of range ends the process too.
std::uint64_t read_number(const char* variable, std::uint64_t fallback, std::uint64_t least,
                          std::uint64_t most);

}  // namespace capstan::sim
