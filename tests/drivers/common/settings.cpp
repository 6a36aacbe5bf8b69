#include "drivers/common/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

}  // namespace capstan::sim
