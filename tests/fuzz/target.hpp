#pragma once

#include <capstan/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::fuzz {

/// A parser to fuzz. Defining one adds it to the list.
class Target {
 public:
  using Seeds = std::vector<std::string> (*)();
  using Check = bool (*)(std::string_view input);

  Target(const char* target_name, Seeds make_seeds, Check check_input) noexcept
      : name{target_name}, seeds{make_seeds}, check{check_input}, next{first} {
    first = this;
  }

  static constinit inline const Target* first = nullptr;

  const char* const name;
  const Seeds seeds;  ///< Inputs that it accepts.
  const Check check;  ///< Whether it accepts the input. Aborts if it breaks its contract.
  const Target* const next;
};

inline void require(bool condition, const char* expectation) {
  if (condition) return;
  std::fprintf(stderr, "expected %s\n", expectation);
  std::abort();
}

/// What `parse` gives, or nothing if it throws `refusal`, which is all that it may throw.
template <class Parse>
auto unless_refused(Errc refusal, const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error& error) {
    require(error.code() == refusal, "the code that the parser documents");
    return std::nullopt;
  }
}

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span{text}); }

}  // namespace capstan::fuzz
