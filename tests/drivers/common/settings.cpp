#include "drivers/common/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>

namespace capstan::sim {

std::vector<std::string> read_list_setting(const char* variable,
                                           std::initializer_list<std::string_view> choices) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): the drivers set none.
  if (value == nullptr || *value == '\0') return {std::string(*choices.begin())};
  std::vector<std::string> words;
  std::istringstream stream(value);
  for (std::string word; std::getline(stream, word, ',');) {
    if (std::ranges::find(choices, word) == choices.end()) {
      fmt::print(stderr, "capstan-sim: {} has '{}'; it takes {}\n", variable, word, fmt::join(choices, ", "));
      std::_Exit(EXIT_FAILURE);
    }
    words.push_back(word);
  }
  return words;
}

bool read_switch(const char* variable, std::string_view off, std::string_view on) {
  return read_list_setting(variable, {off, on}).back() == on;
}

std::uint64_t read_number(const char* variable, std::uint64_t fallback, std::uint64_t least,
                          std::uint64_t most) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): the drivers set none.
  if (value == nullptr || *value == '\0') return fallback;
  const char* end = value + std::string_view(value).size();
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(value, end, number);
  if (error != std::errc() || stop != end || number < least || number > most) {
    fmt::print(stderr, "capstan-sim: {} has '{}'; it takes a number from {} to {}\n", variable, value, least,
               most);
    std::_Exit(EXIT_FAILURE);
  }
  return number;
}

}  // namespace capstan::sim
