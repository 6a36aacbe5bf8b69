#include "backends/opencl/ptx_registers.hpp"

#include "backends/opencl/ptx_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace capstan::backend::opencl::ptx {
namespace {

/// What all of the table's multiprocessors have in common.
constexpr ComputeUnitLimits every_multiprocessor{
    .registers = 65536, .lanes = 32, .register_banks = 4, .register_step = 8};

/// Drops the text up to and including `mark`. False if there is none.
bool pass(std::string_view& text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  text.remove_prefix(place == std::string_view::npos ? text.size() : place + mark.size());
  return place != std::string_view::npos;
}

/// The number that the text starts with, or 0.
std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The most registers that each work-item can have, or nothing if the assembler's own limit is lower.
std::optional<std::uint32_t> registers_for_hint(std::string_view attributes) {
  constexpr std::uint32_t most_items = 2048;
  constexpr std::uint32_t most_registers = 255;
  if (!pass(attributes, "work_group_size_hint(")) return std::nullopt;
  std::uint32_t items = 1;
  for (int axis = 0; axis < 3; ++axis, pass(attributes, ","))
    items = std::min(items * std::clamp(leading_number(attributes), 1U, most_items), most_items);
  const ComputeUnitLimits& unit = every_multiprocessor;
  const std::uint32_t row = unit.lanes * unit.register_banks;
  const std::uint32_t share = unit.registers / ((items + row - 1) / row * row);
  if (share > most_registers) return std::nullopt;
  return share / unit.register_step * unit.register_step;
}

/// Where the next token starts.
std::size_t place_of(const Tokens& tokens, std::string_view text) {
  return tokens.peek().empty() ? text.size() : static_cast<std::size_t>(tokens.peek().data() - text.data());
}

std::string_view unquoted(std::string_view token) {
  return token.size() >= 2 ? token.substr(1, token.size() - 2) : token;
}

}  // namespace

// The figures are those of the CUDA C++ Programming Guide's table of compute capabilities.
std::optional<ComputeUnitLimits> multiprocessor_of(unsigned capability) {
  struct Row {
    unsigned capability;
    std::uint32_t work_items, work_groups, local_kibibytes;
  };
  constexpr std::array<Row, 12> rows{{{70, 2048, 32, 96},
                                      {72, 2048, 32, 96},
                                      {75, 1024, 16, 64},
                                      {80, 2048, 32, 164},
                                      {86, 1536, 16, 100},
                                      {87, 1536, 16, 164},
                                      {89, 1536, 24, 100},
                                      {90, 2048, 32, 228},
                                      {100, 2048, 32, 228},
                                      {103, 2048, 32, 228},
                                      {120, 1536, 24, 100},
                                      {121, 1536, 24, 100}}};
  const auto* const row = std::ranges::find(rows, capability, &Row::capability);
  if (row == rows.end()) return std::nullopt;
  ComputeUnitLimits limits = every_multiprocessor;
  limits.work_items = row->work_items;
  limits.work_groups = row->work_groups;
  limits.local_memory_bytes = row->local_kibibytes * 1024;
  limits.local_memory_step = capability < 80 ? 256 : 128;
  limits.reserved_local_bytes = capability < 80 ? 0 : 1024;
  return limits;
}

// The assembler for some GPUs stops at 48 KiB, so this holds only what has been tried.
std::uint64_t most_local_variable_bytes(unsigned capability) {
  constexpr std::uint64_t for_padding = 256;
  const std::optional<ComputeUnitLimits> unit = multiprocessor_of(capability);
  return capability == 90 && unit ? unit->local_memory_bytes - unit->reserved_local_bytes - for_padding : 0;
}

// The section of metadata names the other kernels, and so goes too.
std::string isolate_kernel(std::string_view text, std::string_view name) {
  std::string kept;
  std::size_t copied = 0;
  for (Tokens tokens{text}; !tokens.peek().empty();) {
    const std::size_t start = place_of(tokens, text);
    static_cast<void>(tokens.accept(".visible") || tokens.accept(".weak"));
    const std::string_view word = tokens.take();
    if (word != ".metadata_section" && (word != ".entry" || tokens.peek() == name)) continue;
    tokens.skip_past("{");
    for (int depth = 1; depth != 0 && !tokens.peek().empty();) {
      const std::string_view token = tokens.take();
      depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
    }
    kept += text.substr(copied, start - copied);
    copied = place_of(tokens, text);
  }
  return kept.append(text.substr(copied));
}

std::optional<std::uint32_t> read_register_count(std::string_view log) {
  if (!pass(log, "Compiling entry function") || !pass(log, ": Used ")) return std::nullopt;
  return leading_number(log);
}

// The attributes are in a section at the end, and a limit stands between an entry's parameters and its body.
std::optional<std::string> limit_registers(std::string_view text) {
  if (text.find("work_group_size_hint") == std::string_view::npos) return std::nullopt;
  std::map<std::string_view, std::size_t> bodies;
  std::map<std::size_t, std::uint32_t> limits;
  for (Tokens tokens{text}; !tokens.peek().empty();) {
    if (tokens.accept(".entry")) {
      const std::string_view name = tokens.take();
      if (tokens.skip_past(")") && !tokens.peek().empty()) bodies.emplace(name, place_of(tokens, text));
    } else if (tokens.take() == R"("cl_kernel_attributes")" && tokens.accept(",")) {
      const auto body = bodies.find(unquoted(tokens.take()));
      while (body != bodies.end() && tokens.accept(",")) {
        if (const auto limit = registers_for_hint(tokens.take())) limits.emplace(body->second, *limit);
      }
    }
  }
  if (limits.empty()) return std::nullopt;
  std::string limited;
  std::size_t copied = 0;
  for (const auto& [place, limit] : limits) {
    limited += fmt::format("{}.maxnreg {}\n", text.substr(copied, place - copied), limit);
    copied = place;
  }
  return limited.append(text.substr(copied));
}

}  // namespace capstan::backend::opencl::ptx
