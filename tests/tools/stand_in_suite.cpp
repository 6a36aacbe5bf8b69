// A suite whose cases end in every way that a driver can make them end.

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value != nullptr ? value : "";
}

[[noreturn]] void crash() {
  std::fflush(stdout);
  prctl(PR_SET_DUMPABLE, 0);
  std::abort();
}

TEST(Good, Passes) { EXPECT_NE(setting("CAPSTAN_DEVICE"), ""); }
TEST(Good, Skips) { GTEST_SKIP() << "it needs \"fp64\""; }

TEST(Bad, Fails) { FAIL() << "on " << setting("CAPSTAN_DEVICE") << " <b>&\x1b[2J\xC2\x9B\xFF]]>"; }
TEST(Bad, Crashes) { crash(); }
TEST(Bad, ExitsEarly) { _exit(0); }
TEST(Bad, CrashesAtExit) { ASSERT_EQ(std::atexit(crash), 0); }

TEST(Bad, MeetsTheWatchdog) {
  std::puts("[ TIMEOUT  ] Bad.MeetsTheWatchdog");
  crash();
}

TEST(Loud, Fails) {
  std::puts(std::string(std::size_t{4} << 20, 'x').c_str());
  FAIL() << "the last words";
}

/// Writes a byte to the descriptor WITNESS once it has a child, and both ignore polite signals.
void hang_with_a_child() {
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  if (fork() == 0) {
    ASSERT_EQ(write(std::stoi(setting("WITNESS")), "!", 1), 1);
  }
  for (;;) pause();
}

TEST(Hung, First) { hang_with_a_child(); }
TEST(Hung, Second) { hang_with_a_child(); }

}  // namespace
