#pragma once

#include <string>
#include <string_view>

namespace capstan::tool {

/// The text with U+FFFD for each byte that is no part of well-formed UTF-8.
std::string valid_utf8(std::string_view text);

/// Valid UTF-8 on one line. Control characters, and those that reorder text, are spelt out, as in `\x1b`.
std::string printable(std::string_view text);

/// The same, but line breaks and tabs stay.
std::string printable_lines(std::string_view text);

/// `printable_lines` as the content or attribute of an XML element.
std::string xml_text(std::string_view text);

/// Such as "12.3 µs".
std::string format_time(double seconds);

/// Such as "1.5 MiB".
std::string format_bytes(double bytes);

}  // namespace capstan::tool
