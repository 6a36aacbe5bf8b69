#include "support/text.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>

namespace capstan::tool {
namespace {

constexpr std::string_view replacement = "\xEF\xBF\xBD";

struct Character {
  std::uint32_t code = 0;
  std::size_t size = 0;  ///< Zero if the text starts with no well-formed character.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) return {};
  std::uint32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80) return {};
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < least.at(size) || code > 0x10FFFF || is_surrogate) return {};
  return {code, size};
}

/// C0 and C1 controls, separators and overrides of direction, and the two characters that XML forbids.
bool is_hidden(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

template <class Predicate>
std::string spell_out(std::string_view text, Predicate is_unwanted) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    if (size == 0) {
      result += replacement;
    } else if (is_unwanted(code)) {
      result += code < 0x80 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    } else {
      for (const char byte : text.substr(0, size)) result += byte;
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return result;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return spell_out(text, [](std::uint32_t /*code*/) { return false; });
}

std::string printable(std::string_view text) { return spell_out(text, is_hidden); }

std::string printable_lines(std::string_view text) {
  return spell_out(text, [](std::uint32_t code) { return code != '\n' && code != '\t' && is_hidden(code); });
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char each : printable_lines(text)) {
    if (std::string_view{"<>&\"'"}.find(each) == std::string_view::npos) {
      result += each;
    } else {
      result += fmt::format("&#{};", int{each});
    }
  }
  return result;
}

std::string format_time(double seconds) {
  if (seconds < 1e-6) return fmt::format("{:.1f} ns", seconds * 1e9);
  if (seconds < 1e-3) return fmt::format("{:.2f} µs", seconds * 1e6);
  if (seconds < 1) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.2f} s", seconds);
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  for (const std::string_view unit : {"KiB", "MiB", "GiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.1f} TiB", bytes / 1024);
}

}  // namespace capstan::tool
