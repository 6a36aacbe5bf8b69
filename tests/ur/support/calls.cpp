#include "support/calls.hpp"

#include <array>
#include <ostream>
#include <stdexcept>

// Exported by the loader, whose package lacks the header.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" ur_result_t urPrintResult(ur_result_t result, char* buffer, size_t size, size_t* used);

void PrintTo(ur_result_t result, std::ostream* out) {
  std::array<char, 128> name{};
  urPrintResult(result, name.data(), name.size(), nullptr);
  *out << name.data();
}

namespace capstan::ur_test {

void ok(ur_result_t result, std::source_location where) {
  if (result == UR_RESULT_SUCCESS) return;
  throw std::runtime_error{std::string{where.file_name()} + ":" + std::to_string(where.line()) + ": " +
                           testing::PrintToString(result)};
}

}  // namespace capstan::ur_test
