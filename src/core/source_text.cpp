#include "core/source_text.hpp"

#include "core/fail.hpp"

#include <capstan/program.hpp>

#include <algorithm>

namespace capstan::core {
namespace {

void append_utf8(std::string& text, char32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  const unsigned trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> trailing) | (point >> (6 * trailing)));
  for (unsigned i = trailing; i-- > 0;) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

/// `text` starts with its byte-order mark.
std::string utf16_to_utf8(std::string_view text) {
  const std::size_t high_byte = text[0] == '\xFE' ? 0 : 1;
  const auto broken = [](std::size_t offset) {
    return error(Errc::invalid_program,
                 "the source starts as UTF-16 but has half a character at byte {}; save it as UTF-8", offset);
  };
  const auto unit_at = [&](std::size_t offset) {
    if (offset + 2 > text.size()) throw broken(offset);
    return char32_t{static_cast<unsigned char>(text[offset + high_byte])} << 8U |
           static_cast<unsigned char>(text[offset + 1 - high_byte]);
  };
  const auto is_high_surrogate = [](char32_t unit) { return (unit & 0xFC00U) == 0xD800; };
  const auto is_low_surrogate = [](char32_t unit) { return (unit & 0xFC00U) == 0xDC00; };

  // An embedding tool may have ended the bytes with a one-byte NUL.
  if (text.size() % 2 != 0 && text.back() == '\0') text.remove_suffix(1);
  std::string result;
  for (std::size_t offset = 2; offset < text.size(); offset += 2) {
    char32_t point = unit_at(offset);
    if (is_low_surrogate(point)) throw broken(offset);
    if (is_high_surrogate(point)) {
      const char32_t low = unit_at(offset + 2);
      if (!is_low_surrogate(low)) throw broken(offset);
      point = 0x10000 + ((point & 0x3FFU) << 10U | (low & 0x3FFU));
      offset += 2;
    }
    append_utf8(result, point);
  }
  return result;
}

std::string normalize_utf8(std::string_view text) {
  if (text.ends_with('\0')) text.remove_suffix(1);
  std::string result;
  result.reserve(text.size());
  char previous = '\0';
  for (const char c : text) {
    if (c == '\0') {
      fail(Errc::invalid_program,
           "the source has a NUL byte on line {}, so it is not OpenCL C text; save it as "
           "UTF-8, or build it as SPIR-V or a native binary if it is one",
           std::ranges::count(result, '\n') + 1);
    }
    if (c != '\n' || previous != '\r') result += c == '\r' ? '\n' : c;
    previous = c;
  }
  return result;
}

}  // namespace

std::string normalize_source(std::string_view text) {
  if (text.size() > max_program_bytes) {
    fail(Errc::invalid_program, "the source has {} bytes and the limit is {}; split it", text.size(),
         max_program_bytes);
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return normalize_utf8(utf16_to_utf8(text));
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  return normalize_utf8(text.substr(text.starts_with(utf8_mark) ? utf8_mark.size() : 0));
}

}  // namespace capstan::core
