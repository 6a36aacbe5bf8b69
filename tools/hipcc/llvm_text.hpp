#pragma once

#include <string>
#include <string_view>

/// Changes to LLVM's text form of a module, between the stock tools.
namespace capstan::hipcc {

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Told of no native integers, the optimiser makes up types such as i3, which SPIR-V lacks.
[[nodiscard]] std::string for_optimiser(const std::string& module);

/// Replaces what `llvm-spirv` 15 refuses or gets wrong. Throws a `Failure` for a struct with an empty array.
[[nodiscard]] std::string for_translator(const std::string& module);

}  // namespace capstan::hipcc
