#pragma once

#include <capstan/error.hpp>
#include <capstan/result.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

/// Expects the expression to throw an `Error` with this code.
#define EXPECT_ERROR(code, ...) \
  EXPECT_TRUE(::capstan::conformance::throws(code, [&] { static_cast<void>(__VA_ARGS__); }))

/// The same, with a message that holds `part`.
#define EXPECT_ERROR_SAYING(code, part, ...) \
  EXPECT_TRUE(::capstan::conformance::throws(code, [&] { static_cast<void>(__VA_ARGS__); }, part))

namespace capstan {

inline void PrintTo(Errc code, std::ostream* stream) { *stream << to_string(code); }

namespace conformance {

/// What the suite's kernels compute on.
using Word = std::uint32_t;

/// What `action` throws, if anything.
std::optional<Error> error_of(const std::function<void()>& action);

testing::AssertionResult throws(Errc code, const std::function<void()>& action, std::string_view part = {});
testing::AssertionResult contains(std::string_view text, std::string_view part);
testing::AssertionResult all_are(std::span<const Word> words, Word value);

/// Why a query has no answer, or nothing if it has one.
template <class T>
std::optional<Errc> code_of(const Result<T>& result) {
  return result ? std::nullopt : std::optional{result.error().code()};
}

}  // namespace conformance
}  // namespace capstan
