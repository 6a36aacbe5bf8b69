#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>

namespace capstan::sim {

/// Misuse by the client. Whoever runs the call or the command reports it and fails the operation.
class Violation : public std::runtime_error {
 public:
  template <class... Values>
  explicit Violation(fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}

  /// Names the code that the call returns, where the specification has one for this misuse.
  Violation returning(int code) && {
    code_ = code;
    return *this;
  }

  std::optional<int> code() const { return code_; }

 private:
  std::optional<int> code_;
};

}  // namespace capstan::sim
