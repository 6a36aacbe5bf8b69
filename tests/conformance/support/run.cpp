#include "support/run.hpp"

#include "support/scenario.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

namespace capstan::conformance {
namespace {

constexpr std::chrono::seconds time_limit{90};

/// Names a case that passes the time limit, and aborts.
class Watchdog final : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    ended_ = {};
    thread_ = std::thread{[&test, ended = ended_.get_future()] {
      if (ended.wait_for(time_limit) == std::future_status::ready) return;
      std::fprintf(stderr, "[ TIMEOUT  ] %s.%s\n", test.test_suite_name(), test.name());
      std::abort();
    }};
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    ended_.set_value();
    thread_.join();
  }

  std::promise<void> ended_;
  std::thread thread_;
};

}  // namespace

int run(int argc, char** argv) {
  if (const std::string_view argument = argc == 2 ? argv[1] : ""; argument.starts_with(Scenario::flag)) {
    return Scenario::run_here(argument.substr(Scenario::flag.size()));
  }
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Watchdog);
  return RUN_ALL_TESTS();
}

}  // namespace capstan::conformance
