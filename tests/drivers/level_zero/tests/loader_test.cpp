// What scripts/with promises about the loader.

#include "drivers/level_zero/tests/fixture.hpp"

#include <dlfcn.h>

namespace capstan::sim::test {
namespace {

using Loader = LevelZero;

TEST_F(Loader, ItIsTheOneAskedFor) {
  Dl_info library{};
  ASSERT_NE(dladdr(dlsym(RTLD_NEXT, "zeInit"), &library), 0);
  EXPECT_EQ(std::string_view(library.dli_fname).find("/capstan-loader/") != std::string_view::npos,
            is_set("CAPSTAN_SIM_LOADER", "conda-forge"))
      << library.dli_fname;
}

TEST_F(Loader, ItShowsOneDriver) {
  std::uint32_t count = 0;
  EXPECT_ZE(zeDriverGet(&count, nullptr));
  EXPECT_EQ(count, 1U);
}

TEST_F(Loader, ItsValidationLayerStopsABadCallUnlessItIsTurnedOff) {
  const auto before = control->calls("zeMemAllocHost");
  expect_refusal(try_allocate(ZE_MEMORY_TYPE_HOST, 0), 14);
  EXPECT_EQ(control->calls("zeMemAllocHost") - before, is_set("ZE_ENABLE_VALIDATION_LAYER", "0") ? 1U : 0U);
}

}  // namespace
}  // namespace capstan::sim::test
