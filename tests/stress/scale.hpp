#pragma once

#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

namespace capstan::stress {

/// CAPSTAN_STRESS_SCALE: how many times its usual work a case does.
inline unsigned scale() {
  const char* const setting = std::getenv("CAPSTAN_STRESS_SCALE");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view text = setting != nullptr && *setting != '\0' ? setting : "1";
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < 1 || number > 100'000) {
    throw std::invalid_argument{"CAPSTAN_STRESS_SCALE is '" + std::string{text} +
                                "'; give a number from 1 to 100000"};
  }
  return number;
}

}  // namespace capstan::stress
