#include "code_object.hpp"

#include "fat_binary.hpp"
#include "fields.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace capstan::hip {
namespace {

constexpr std::string_view spirv_target = "hip-spirv64----generic";
constexpr std::string_view variables_prefix = "capstan-variables-";
constexpr std::string_view variables_target = "capstan-variables-1";  // The number is the layout's version.
constexpr std::uint64_t max_block_bytes = std::uint64_t{1} << 40U;

std::string write_variables(const Variables& block) {
  std::string out;
  append_number(out, block.size);
  append_number(out, block.alignment);
  append_number(out, block.symbols.size());
  for (const Variables::Symbol& symbol : block.symbols) {
    append_bytes(out, symbol.name);
    append_number(out, symbol.offset);
    append_number(out, symbol.size);
    append_bytes(out, symbol.initial);
  }
  append_number(out, block.pointers.size());
  for (const Variables::Pointer& pointer : block.pointers) {
    append_number(out, pointer.offset);
    append_number(out, pointer.target);
  }
  append_number(out, block.users.size());
  for (const Variables::User& user : block.users) {
    append_bytes(out, user.kernel);
    append_number(out, user.asserts ? 1 : 0);
  }
  return out;
}

// A count reserves nothing, so a wrong one only runs into the end.
Variables read_variables(std::string_view bytes) {
  FieldReader fields{bytes};
  Variables block;
  block.size = fields.number("the size of the variables", max_block_bytes);
  block.alignment = fields.number("the alignment of the variables");
  if (!std::has_single_bit(block.alignment))
    refuse_image("the alignment of the variables is no power of two");
  for (std::uint64_t left = fields.number("the count of variables"); left != 0; --left) {
    Variables::Symbol& symbol = block.symbols.emplace_back();
    symbol.name = fields.bytes("a variable's name");
    symbol.offset = fields.number("a variable's offset", block.size);
    symbol.size = fields.number("a variable's size", block.size - symbol.offset);
    symbol.initial = fields.bytes("an initial value's size", symbol.size);
  }
  for (std::uint64_t left = fields.number("the count of pointers"); left != 0; --left) {
    if (block.size < sizeof(void*)) refuse_image("its variables have no room for a pointer");
    block.pointers.push_back({fields.number("a pointer's offset", block.size - sizeof(void*)),
                              fields.number("a pointer's target")});
  }
  for (std::uint64_t left = fields.number("the count of kernels"); left != 0; --left) {
    if (block.size == 0) refuse_image("a kernel takes variables, and there are none");
    block.users.push_back(
        {std::string{fields.bytes("a kernel's name")}, fields.number("a kernel's flag", 1) != 0});
  }
  return block;
}

}  // namespace

std::string write_code_object(const CodeObject& code) {
  const std::string variables = write_variables(code.variables);
  return write_bundle(
      std::array<BundleEntry, 2>{{{spirv_target, code.spirv}, {variables_target, variables}}});
}

CodeObject read_code_object(std::string_view image) {
  if (image.starts_with("\x03\x02\x23\x07")) return {std::string{image}, {}};
  const std::vector<BundleEntry> entries = read_bundle(image);
  const auto find = [&](std::string_view prefix) {
    return std::ranges::find_if(entries,
                                [&](const BundleEntry& entry) { return entry.target.starts_with(prefix); });
  };

  const auto spirv = find("hip-spirv64");
  if (spirv == entries.end()) {
    throw Error{Errc::unsupported,
                "the code object has no SPIR-V, only code for other targets; compile it with capstan-hipcc"};
  }
  const auto variables = find(variables_prefix);
  if (variables == entries.end()) return {std::string{spirv->bytes}, {}};
  if (variables->target != variables_target) {
    throw Error{Errc::unsupported,
                "the code object is from another release of capstan-hipcc; compile it again"};
  }
  return {std::string{spirv->bytes}, read_variables(variables->bytes)};
}

}  // namespace capstan::hip
