#include "hipcc/llvm_text.hpp"

#include "hipcc/spirv/draft.hpp"

#include <fmt/format.h>

#include <sstream>

namespace capstan::hipcc {
namespace {

struct Replacement {
  const char* intrinsic;
  const char* definition;  ///< {0} is the bits of the type, and {1} is one less.
};

/// The translator's own versions report overflow for nearly any product, and shift by the whole width for 0.
constexpr Replacement replacements[] = {
    {"umul.with.overflow",
     R"(define internal {{ i{0}, i1 }} @hipcc.umul.with.overflow.i{0}(i{0} %a, i{0} %b) {{
  %product = mul i{0} %a, %b
  %is_factor = icmp ne i{0} %a, 0
  %divisor = select i1 %is_factor, i{0} %a, i{0} 1
  %quotient = udiv i{0} %product, %divisor
  %differs = icmp ne i{0} %quotient, %b
  %overflow = and i1 %is_factor, %differs
  %half = insertvalue {{ i{0}, i1 }} undef, i{0} %product, 0
  %result = insertvalue {{ i{0}, i1 }} %half, i1 %overflow, 1
  ret {{ i{0}, i1 }} %result
}})"},
    {"fshl", R"(define internal i{0} @hipcc.fshl.i{0}(i{0} %a, i{0} %b, i{0} %count) {{
  %shift = and i{0} %count, {1}
  %rest = xor i{0} %shift, {1}
  %high = shl i{0} %a, %shift
  %step = lshr i{0} %b, 1
  %low = lshr i{0} %step, %rest
  %result = or i{0} %high, %low
  ret i{0} %result
}})"},
    {"fshr", R"(define internal i{0} @hipcc.fshr.i{0}(i{0} %a, i{0} %b, i{0} %count) {{
  %shift = and i{0} %count, {1}
  %rest = xor i{0} %shift, {1}
  %step = shl i{0} %a, 1
  %high = shl i{0} %step, %rest
  %low = lshr i{0} %b, %shift
  %result = or i{0} %high, %low
  ret i{0} %result
}})"},
};

template <class Edit>
std::string edit_lines(const std::string& text, Edit edit) {
  std::string edited;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    edit(line);
    edited += line + '\n';
  }
  return edited;
}

void replace_intrinsic(std::string& line) {
  if (line.starts_with('@') || !contains(line, " @llvm.")) return;
  for (const auto& [intrinsic, definition] : replacements) {
    const std::string prefix = fmt::format("@llvm.{}.i", intrinsic);
    const std::size_t at = line.find(prefix);
    if (at == std::string::npos) continue;
    if (line.starts_with("declare ")) {
      const int bits = std::stoi(line.substr(at + prefix.size()));
      line = fmt::format(fmt::runtime(definition), bits, bits - 1);
    } else {
      line.replace(at, std::string_view{"@llvm"}.size(), "@hipcc");
    }
  }
}

/// For `extern __shared__` arrays. SPIR-V has no empty array, and a longer member would change its struct's
/// layout.
void lengthen_empty_arrays(std::string& line) {
  if (line.starts_with('%') && contains(line, "[0 x ")) {
    refuse("flexible and zero-length array members are not supported in device code, and " +
           line.substr(1, line.find(" = type ") - 1) + " has one");
  }
  const std::size_t end = line.starts_with('@') ? line.find(" c\"") : std::string::npos;  // A string's text.
  for (std::size_t at = line.find("[0 x "); at < end; at = line.find("[0 x ", at)) line[at + 1] = '1';
}

}  // namespace

std::string for_optimiser(const std::string& module) {
  return edit_lines(module, [](std::string& line) {
    if (line.starts_with("target datalayout") && !contains(line, "-n8"))
      line.insert(line.size() - 1, "-n8:16:32:64");
  });
}

std::string for_translator(const std::string& module) {
  return edit_lines(module, [](std::string& line) {
    if (line.starts_with("@llvm.compiler.used ") || line.starts_with("@llvm.used ")) line.clear();
    lengthen_empty_arrays(line);
    replace_intrinsic(line);
  });
}

}  // namespace capstan::hipcc
