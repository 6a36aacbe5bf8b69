// The disk cache. Its folder is read once per process, so each build runs in a child.
#include "specialized.cl.hpp"
#include "support/fixture.hpp"
#include "support/gates.hpp"
#include "support/scenario.hpp"
#include "support/store_program.hpp"

#include <fstream>
#include <iostream>

namespace capstan::conformance {
namespace {

namespace fs = std::filesystem;

SCENARIO(build_store) {
  const Program program = store_program(Device::select());
  EXPECT_EQ(stored_by(program), 42U);
  std::cout << (program.is_from_cache() ? "cached" : "built");
}

SCENARIO(build_variants) {
  const Device device = Device::select();
  const std::string warning = "#warning take care\n#define VALUE 8\n" + std::string{store_source};
  std::string first_log;
  for (const bool cached : {false, true}) {
    const std::array programs{Program::from_source(device, store_source),
                              Program::from_source(device, store_source, {.flags = "-DVALUE=7"}),
                              Program::from_source(device, warning)};
    for (const Program& program : programs) EXPECT_EQ(program.is_from_cache(), cached);
    EXPECT_EQ(stored_by(programs[0]), 42U);
    EXPECT_EQ(stored_by(programs[1]), 7U);
    EXPECT_EQ(stored_by(programs[2]), 8U);
    EXPECT_EQ(programs[2].source().value(), warning);
    if (!cached) first_log = programs[2].build_log().value();
    EXPECT_EQ(programs[2].build_log().value(), first_log);
  }
}

SCENARIO(build_specialized) {
  const Device device = Device::select();
  for (const bool cached : {false, true}) {
    for (const int value : {5, 6}) {
      const Program program =
          Program::from_embedded(device, kernels::specialized, {.constants = {{1, value}}});
      EXPECT_EQ(program.is_from_cache(), cached);
      EXPECT_EQ(stored_by(program), static_cast<Word>(value));
    }
  }
}

class Cache : public testing::Test {
 protected:
  /// Builds in a child, and says "built" or "cached".
  std::string build(Environment environment = {}) const {
    environment.emplace("CAPSTAN_CACHE_DIR", cache);
    const Outcome outcome = build_store.run(environment);
    EXPECT_TRUE(outcome.exited_with(0));
    return outcome.out;
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{cache}) {
      if (entry.is_regular_file() && entry.file_size() > 0) files.push_back(entry);
    }
    return files;
  }

  const TemporaryFolder folder;
  const fs::path cache = folder.path() / "kernel cache";
};

TEST_F(Cache, EachSourceAndSetOfFlagsHasItsOwnEntryWithItsLog) {
  if (!Device::select().capabilities().opencl_c) GTEST_SKIP() << "needs DeviceCapabilities::opencl_c";
  EXPECT_TRUE(build_variants.run({{"CAPSTAN_CACHE_DIR", cache}}).exited_with(0));
}

TEST_F(Cache, EachSetOfSpecializationConstantsHasItsOwnEntry) {
  const Device device = Device::select();
  if (!runs_embedded_spirv(device) || !device.capabilities().specialization_constants) {
    GTEST_SKIP() << needs_spirv << ", and DeviceCapabilities::specialization_constants";
  }
  EXPECT_TRUE(build_specialized.run({{"CAPSTAN_CACHE_DIR", cache}}).exited_with(0));
}

TEST_F(Cache, ManyProcessesFillOneColdCacheThatOnlyTheUserCanWrite) {
  on_threads(6, [&](unsigned) { build(); });
  EXPECT_EQ(build(), "cached");
  ASSERT_EQ(entries().size(), 1U);
  for (const fs::path& path : {cache, entries().front()}) {
    EXPECT_EQ(fs::status(path).permissions() & (fs::perms::group_write | fs::perms::others_write),
              fs::perms::none);
  }
}

TEST_F(Cache, ATruncatedOrAlteredEntryIsRebuilt) {
  EXPECT_EQ(build(), "built");
  const fs::path entry = entries().at(0);
  fs::resize_file(entry, fs::file_size(entry) / 2);
  EXPECT_EQ(build(), "built");
  std::fstream{entry}.seekp(static_cast<std::streamoff>(fs::file_size(entry) / 2)) << "altered";
  EXPECT_EQ(build(), "built");
  EXPECT_EQ(build(), "cached");
}

TEST_F(Cache, AnUnusableFolderOnlyTurnsCachingOff) {
  EXPECT_EQ(build({{"CAPSTAN_CACHE_DIR", folder.write("file", "text") / "cache"}}), "built");
  EXPECT_EQ(build(), "built");
  fs::permissions(cache, fs::perms::all);
  EXPECT_EQ(build(), "built");
}

TEST_F(Cache, ItIsUnderTheUsersCacheFolderUnlessItIsOff) {
  EXPECT_EQ(build({{"CAPSTAN_CACHE_DIR", ""}, {"XDG_CACHE_HOME", folder.path()}}), "built");
  EXPECT_FALSE(fs::is_empty(folder.path() / "capstan"));
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(build({{"CAPSTAN_CACHE_DIR", "off"}, {"XDG_CACHE_HOME", folder.path()}}), "built");
  }
}

}  // namespace
}  // namespace capstan::conformance
