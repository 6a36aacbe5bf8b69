// The file that CAPSTAN_TRACE names. It has one event on each line.
#include "support/fixture.hpp"
#include "support/scenario.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>

namespace capstan::conformance {
namespace {

constexpr int pending_fills = 200;

SCENARIO(traced_work_pending) {
  const Workbench bench{Device::select()};
  const auto words = bench.device.allocate<Word>(length);
  bench.queue.callback([] {});
  bench.queue.finish();
  for (int i = 0; i < pending_fills; ++i) bench.queue.fill(words.data(), 1, length);
  std::cout << getpid();
}

class TraceFiles : public testing::Test {
 protected:
  static std::vector<std::string> lines_of(const std::filesystem::path& path) {
    std::vector<std::string> lines;
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    return lines;
  }

  static void expect_one_report(const std::string& path, std::string_view why) {
    const Outcome outcome = traced_work_pending.run({{"CAPSTAN_TRACE", path}});
    EXPECT_TRUE(outcome.exited_with(0));
    EXPECT_FALSE(outcome.out.empty());
    EXPECT_TRUE(contains(outcome.err, path));
    EXPECT_TRUE(contains(outcome.err, why));
    EXPECT_EQ(outcome.err.find("CAPSTAN_TRACE"), outcome.err.rfind("CAPSTAN_TRACE"));
  }

  const TemporaryFolder folder;
};

TEST_F(TraceFiles, ItIsNamedByTheProcessAndCompleteWhenMainReturnsWithWorkPending) {
  const Outcome outcome = traced_work_pending.run({{"CAPSTAN_TRACE", folder.path() / "%%p-%p.json"}});
  ASSERT_TRUE(outcome.exited_with(0));
  const auto lines = lines_of(folder.path() / ("%p-" + outcome.out + ".json"));
  ASSERT_GT(lines.size(), 2U);
  EXPECT_TRUE(lines.front().ends_with(R"("traceEvents":[)"));
  EXPECT_EQ(lines.back(), "]}");
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    EXPECT_TRUE(lines[i].starts_with(R"({"ph":)") && lines[i].ends_with(i + 2 < lines.size() ? "}," : "}"))
        << lines[i];
  }
  const auto count = [&](std::string_view part) {
    return std::ranges::count_if(lines, [&](const auto& line) { return line.find(part) != line.npos; });
  };
  EXPECT_EQ(count(R"("cat":"fill")"), pending_fills);
  EXPECT_EQ(count(R"("cat":"callback")"), 1);
  EXPECT_EQ(count(R"("timed":false)"), 0);
}

TEST_F(TraceFiles, AnUnwritablePathIsReportedAndTheProgramGoesOn) {
  expect_one_report(folder.path() / "missing" / "trace.json", "No such file");
}

TEST_F(TraceFiles, AFullDiskIsReportedAndTheProgramGoesOn) { expect_one_report("/dev/full", "No space"); }

TEST_F(TraceFiles, ASecondWriterIsToldAndLeavesTheFileAlone) {
  const auto path = folder.write("trace.json", "first");
  const int first = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  ASSERT_EQ(flock(first, LOCK_EX), 0);
  expect_one_report(path, "another process");
  close(first);
  EXPECT_EQ(lines_of(path), std::vector<std::string>{"first"});
}

}  // namespace
}  // namespace capstan::conformance
