#include "support.hpp"

#include <cstdio>
#include <cstdlib>

namespace capstan::sycl_test {
namespace {

/// Each case runs in a process of its own.
class Exit : public Case {
 protected:
  [[noreturn]] static void leave() { std::exit(0); }  // NOLINT(concurrency-mt-unsafe): as `main` returning
};

/// Constructed before any driver is loaded, so destroyed after the exit handlers of all that is.
struct UsedAtExit {
  ~UsedAtExit() {  // NOLINT(bugprone-exception-escape): the process should die of one
    if (!queue) return;
    const Values result = download(*queue, data);
    sycl::free(data, *queue);
    std::fputs(result == ramp(2) ? "right at exit" : "wrong at exit", stderr);
  }

  std::optional<sycl::queue> queue;
  int* data = nullptr;
} used_at_exit;

TEST_F(Exit, WorkMayStillBePending) {
  const auto leave_busy = [&] {
    int* data = upload(queue, all(1), Kind::shared).release();
    step(queue, data, 1).wait();
    for (int i = 0; i < 50; ++i) step(queue, data, 1);
    leave();
  };
  EXPECT_EXIT(leave_busy(), testing::ExitedWithCode(0), "");
}

TEST_F(Exit, AStaticQueueWorksInItsOwnersDestructor) {
  const auto leave_static = [&] {
    used_at_exit.queue = queue;
    used_at_exit.data = upload(queue, all(1)).release();
    step(queue, used_at_exit.data, 2).wait();
    leave();
  };
  EXPECT_EXIT(leave_static(), testing::ExitedWithCode(0), "right at exit");
}

// Otherwise the lack of such a report for the other cases would show nothing.
TEST_F(Exit, TheLoaderReportsAQueueThatIsNeverReleased) {
  const char* layers = std::getenv("UR_ENABLE_LAYERS");  // NOLINT(concurrency-mt-unsafe): nothing sets one
  if (layers == nullptr) GTEST_SKIP() << "needs the loader's leak check, in UR_ENABLE_LAYERS";
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "<VALIDATION>.*Retained 1 reference.s. to handle 0x");
}

}  // namespace
}  // namespace capstan::sycl_test
