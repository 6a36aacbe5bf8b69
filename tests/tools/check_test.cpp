#include "command.hpp"

#include <map>

namespace capstan::command_test {
namespace {

class Check : public InScratchFolder {};

using Verdicts = std::map<std::string, std::string>;

Words stand_in(const std::string& filter, Words more = {}) {
  more.insert(more.begin(), {"check", "--suite", STAND_IN_SUITE, "--filter", filter});
  return more;
}

Verdicts verdicts_of(const Outcome& outcome) {
  const json cases = outcome.parsed()["devices"][0]["cases"];
  Verdicts verdicts;
  for (const json& each : cases) verdicts[each["name"]] = each["result"];
  return verdicts;
}

TEST_F(Check, EveryWayToEndBecomesAResult) {
  const Outcome outcome = run(stand_in("Good.*:Bad.*", {"--json", "-j", "3"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(verdicts_of(outcome), (Verdicts{{"Good.Passes", "passed"},
                                            {"Good.Skips", "skipped"},
                                            {"Bad.Fails", "failed"},
                                            {"Bad.Crashes", "crashed"},
                                            {"Bad.ExitsEarly", "failed"},
                                            {"Bad.CrashesAtExit", "crashed"},
                                            {"Bad.MeetsTheWatchdog", "timed_out"}}));
  EXPECT_THAT(outcome.err, HasSubstr("[7/7]"));
  EXPECT_THAT(outcome.err, HasSubstr("SIGABRT"));
}

TEST_F(Check, ASkipSucceedsAndGoogleTestsVariablesChangeNothing) {
  const Outcome outcome =
      run(stand_in("Good.*"), {"GTEST_BRIEF=1", "GTEST_TOTAL_SHARDS=9", "GTEST_SHARD_INDEX=8"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("it needs \"fp64\""));
}

TEST_F(Check, AHungCaseIsKilledWithItsChildren) {
  Witness witness;
  const Outcome outcome = finish(witness.watch(stand_in("Hung.First", {"--json", "--timeout", "0.5"})));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(verdicts_of(outcome), (Verdicts{{"Hung.First", "timed_out"}}));
  EXPECT_FALSE(witness.is_anyone_left());
}

TEST_F(Check, AnInterruptLeavesNoChildrenAndKeepsTheResultsSoFar) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Witness witness;
    const pid_t child =
        witness.watch(stand_in("Good.Passes:Hung.*", {"--json", "-j", "2", "--junit", "a.xml"}));
    EXPECT_TRUE(witness.hear() && witness.hear());
    kill(child, signal);
    const Outcome outcome = finish(child);
    EXPECT_EQ(outcome.status, -signal);
    EXPECT_FALSE(witness.is_anyone_left());
    EXPECT_EQ(verdicts_of(outcome),
              (Verdicts{{"Good.Passes", "passed"}, {"Hung.First", "not_run"}, {"Hung.Second", "not_run"}}));
    EXPECT_THAT(read_file("a.xml"), HasSubstr("the run was interrupted"));
  }
}

TEST_F(Check, OutputStaysTextOnTheTerminalInJsonAndInJunit) {
  const std::string filter = "Good.*:Bad.Fails:Bad.Crashes";
  EXPECT_THAT(run(stand_in(filter, {"--junit", "a.xml"})).out, HasSubstr("<b>&\\x1b[2J\\u009b\uFFFD]]>"));
  const std::string xml = read_file("a.xml");
  EXPECT_THAT(xml, HasSubstr(R"(tests="4" failures="1" errors="1" skipped="1")"));
  EXPECT_THAT(xml, HasSubstr("&#60;b&#62;&#38;\\x1b[2J\\u009b\uFFFD]]&#62;"));
  EXPECT_THAT(xml, HasSubstr(R"(<skipped message="it needs &#34;fp64&#34;"/>)"));
  const std::string output =
      run(stand_in("Bad.Fails", {"--json"})).parsed()["devices"][0]["cases"][0]["output"];
  EXPECT_THAT(output, HasSubstr("<b>&\x1b[2J\xC2\x9B\uFFFD]]>"));
}

TEST_F(Check, AFloodOfOutputLosesOnlyItsMiddle) {
  const Outcome outcome = run(stand_in("Loud.*"));
  EXPECT_LT(outcome.out.size(), 70'000U);
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("[ RUN "), HasSubstr("left out"), HasSubstr("the last words")));
}

TEST_F(Check, AnUnwritableReportIsRefusedBeforeAnyCaseRuns) {
  const Outcome outcome = run(stand_in("Good.*", {"--junit", "absent/a.xml"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "capstan: cannot write 'absent/a.xml': No such file or directory\n");
}

TEST_F(Check, FindsAndRunsTheRealSuite) {
  const json names = run({"check", "--list", "--json", "-f", "Devices.*"}).parsed()["cases"];
  const std::string name = names.at(0);
  const Outcome outcome = run({"check", "--json", "-f", name});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(verdicts_of(outcome), (Verdicts{{name, "passed"}}));
}

TEST_F(Check, SaysSoIfTheSuiteWasNotBuilt) {
  const Outcome outcome = run_alone({"check"});
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("CAPSTAN_BUILD_TESTS"));
}

TEST_F(OnTwoDevices, CheckRunsACaseOnEachChosenDevice) {
  const std::string both = run(stand_in("Bad.Fails")).out;
  EXPECT_THAT(both, testing::AllOf(HasSubstr("on level_zero:0 <b>"), HasSubstr("on level_zero:1 <b>")));
  EXPECT_THAT(run(stand_in("Bad.Fails", {"-d", "*:1"})).out,
              testing::AllOf(Not(HasSubstr("level_zero:0")), HasSubstr("on level_zero:1 <b>")));
}

}  // namespace
}  // namespace capstan::command_test
