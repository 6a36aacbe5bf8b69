#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::hip {

/// The block of device memory that holds a module's `__device__` and `__constant__` variables.
struct Variables {
  struct Symbol {
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string initial{};  ///< Its first bytes. Zeros follow.
  };

  /// A place in the block that starts with the address of another.
  struct Pointer {
    std::uint64_t offset = 0;
    std::uint64_t target = 0;
  };

  /// A kernel that takes the block as a parameter.
  struct User {
    std::string kernel;
    bool asserts = false;  ///< It may set `assertion_symbol`.
  };

  /// An `int` that a failed `assert` sets.
  static constexpr std::string_view assertion_symbol = "__capstan_assertion";

  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::vector<Symbol> symbols{};
  std::vector<Pointer> pointers{};
  std::vector<User> users{};
};

/// The device code of one source file.
struct CodeObject {
  std::string spirv;  ///< Empty if there is no kernel.
  Variables variables;
};

/// A fat binary with the SPIR-V as one entry and the variables as another.
[[nodiscard]] std::string write_code_object(const CodeObject& code);

/// Takes that, a fat binary with SPIR-V alone, or a bare module. Every symbol and pointer lies within the
/// block. Throws `Errc::invalid_program`, or `Errc::unsupported` if it has code only for other targets.
[[nodiscard]] CodeObject read_code_object(std::string_view image);

}  // namespace capstan::hip
