#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::sim {

using Words = std::span<const std::uint32_t>;

inline std::uint32_t opcode(Words instruction) { return instruction[0] & 0xffff; }

/// The string that `words` start with.
std::string literal_string(Words words);

/// A SPIR-V module whose specialization constants can be set.
class SpirvModule {
 public:
  static constexpr std::uint32_t newest_minor_version = 4;

  /// Empty unless `bytes` is a header of a version that we take, followed by whole instructions.
  static std::optional<SpirvModule> parse(std::string_view bytes);

  /// The size of a specialization constant's value (1 for a boolean), if the module has that constant.
  std::optional<std::size_t> constant_size(std::uint32_t id) const;

  /// Makes the constant_size(id) bytes at `value` the constant's default.
  void specialize(std::uint32_t id, const void* value);

  std::string bytes() const;

  /// Each instruction, starting with the word that holds its opcode.
  std::vector<Words> instructions() const;

  /// An id that the module does not use yet.
  std::uint32_t new_id();
  /// The bytes of a module with this header and other instructions.
  std::string bytes_with(Words instructions) const;

 private:
  struct Constant {
    std::size_t position;  ///< Of the instruction that defines it.
    std::size_t size;
  };

  std::vector<std::uint32_t> words_;
  std::multimap<std::uint32_t, Constant> constants_;
};

}  // namespace capstan::sim
