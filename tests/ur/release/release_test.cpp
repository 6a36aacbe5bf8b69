// The adapter decides once whether it knows its loader, so each case has a process of its own.
#include "stand_in_loader.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

namespace capstan::ur_test {
namespace {

using Table = std::array<void*, 64>;

constexpr int filled = 10;
constexpr int refused = 11;
constexpr const char* message = "^capstan: [^\n]*another release of DPC\\+\\+[^\n]*2025\\.3[^\n]*\n$";

[[noreturn]] void exit_with_outcome(ur_result_t result, const Table& table) {
  if (result == UR_RESULT_SUCCESS && table[0] != nullptr) std::_Exit(filled);
  std::_Exit(result == UR_RESULT_ERROR_UNSUPPORTED_VERSION && table == Table{} ? refused : 1);
}

/// Asks for two tables, since a loader may go on after a refusal.
[[noreturn]] void load(Difference difference, const char* first = "urGetAdapterProcAddrTable",
                       ur_api_version_t version = UR_API_VERSION_CURRENT) {
  Table table{};
  ask_as_loader(difference, first, version, &table);
  exit_with_outcome(ask_as_loader(difference, "urGetQueueProcAddrTable", version, &table), table);
}

[[noreturn]] void load_with_no_loader() {
  Table table{};
  void* const getter = dlsym(dlopen(UR_ADAPTER, RTLD_LAZY), "urGetQueueProcAddrTable");
  exit_with_outcome(
      reinterpret_cast<ur_result_t (*)(ur_api_version_t, void*)>(getter)(UR_API_VERSION_CURRENT, &table),
      table);
}

TEST(ReleaseDeathTest, ALoaderWithTheSameFunctionsGetsTheTables) {
  EXPECT_EXIT(load(Difference::none), testing::ExitedWithCode(filled), "^$");
}

TEST(ReleaseDeathTest, ALoaderWithOtherFunctionsGetsOneMessageAndNoTable) {
  for (const auto difference : {Difference::one_fewer, Difference::one_more, Difference::one_replaced}) {
    EXPECT_EXIT(load(difference), testing::ExitedWithCode(refused), message);
  }
}

TEST(ReleaseDeathTest, AnOlderLoaderIsRefusedAtItsOwnFirstTable) {
  EXPECT_EXIT(load(Difference::one_fewer, "urGetGlobalProcAddrTable", UR_API_VERSION_0_11),
              testing::ExitedWithCode(refused), message);
}

TEST(ReleaseDeathTest, ACallerThatIsNoLoaderIsRefused) {
  EXPECT_EXIT(load_with_no_loader(), testing::ExitedWithCode(refused), message);
}

}  // namespace
}  // namespace capstan::ur_test
