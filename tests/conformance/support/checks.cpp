#include "support/checks.hpp"

namespace capstan::conformance {

std::optional<Error> error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

testing::AssertionResult throws(Errc code, const std::function<void()>& action, std::string_view part) {
  const std::optional<Error> error = error_of(action);
  if (!error) return testing::AssertionFailure() << "nothing was thrown, not " << to_string(code);
  if (error->code() != code) {
    return testing::AssertionFailure()
           << to_string(error->code()) << " was thrown, not " << to_string(code) << ": " << error->what();
  }
  return contains(error->what(), part);
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess() << "it is in: " << text;
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

testing::AssertionResult all_are(std::span<const Word> words, Word value) {
  if (words.empty()) return testing::AssertionFailure() << "there are no words";
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != value) {
      return testing::AssertionFailure() << "word " << i << " is " << words[i] << ", not " << value;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace capstan::conformance
