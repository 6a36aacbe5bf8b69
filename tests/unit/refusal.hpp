#pragma once

#include <capstan/error.hpp>

#include <gmock/gmock.h>

#include <string>

namespace capstan {

/// Matches a callable that throws an `Error` with this code and with this text in its message.
inline auto is_refused(Errc code, const std::string& text) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::code, code),
                                               testing::Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace capstan
