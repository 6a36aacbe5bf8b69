#include "command.hpp"

namespace capstan::command_test {
namespace {

class Bench : public InScratchFolder {};

TEST_F(Bench, SaysSoIfTheBenchmarksWereNotBuilt) {
  const Outcome outcome = run_alone({"bench"});
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("CAPSTAN_BUILD_BENCHMARKS"));
}

#ifdef WITH_BENCHMARKS
TEST_F(Bench, GivesARatioInATableAndInJson) {
  const Outcome table = run({"bench", "--quick", "-f", "launch/any"});
  EXPECT_EQ(table.status, 0) << table.err;
  EXPECT_THAT(table.out, ContainsRegex("Case +Capstan +Baseline +Ratio.*\nlaunch/any +[0-9.]+ "));

  const json first = run({"bench", "--quick", "-f", "launch/any", "--json"}).parsed()["cases"][0];
  EXPECT_EQ(first["outcome"], "measured");
  EXPECT_LE(first["ratio"]["low"].get<double>(), first["ratio"]["median"].get<double>());
  EXPECT_GT(first["baseline_seconds"]["median"].get<double>(), 0);
}

TEST_F(Bench, RefusesAFilterOrASelectorThatMatchesNothing) {
  EXPECT_EQ(run({"bench", "-f", "nothing"}).status, 2);
  EXPECT_EQ(run({"bench", "-d", "opencl:99"}).status, 3);
}
#endif

}  // namespace
}  // namespace capstan::command_test
