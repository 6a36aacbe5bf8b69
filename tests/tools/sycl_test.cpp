#include "command.hpp"

namespace capstan::command_test {
namespace {

namespace fs = std::filesystem;

/// A copy of the command beside an empty adapter, which only a SYCL program would open. tests/sycl has those.
class Sycl : public InScratchFolder {
 protected:
  void install_in(const fs::path& prefix) {
    command_ = prefix / "bin/capstan";
    adapter_ = fs::current_path() / prefix / "lib/libur_adapter_capstan.so";
    fs::create_directories(command_.parent_path());
    fs::create_directories(adapter_.parent_path());
    fs::copy_file(CAPSTAN_PROGRAM, command_);
    write_file(adapter_, "");
  }

  [[nodiscard]] Outcome run_copy(const Words& arguments, const Words& settings = {}) const {
    return run(arguments, settings, command_.c_str());
  }

  [[nodiscard]] std::string seen_by_program(const char* variable, const Words& settings = {}) const {
    return run_copy({"sycl", "--", "printenv", variable}, settings).out;
  }

  [[nodiscard]] std::string adapter() const { return adapter_; }

 private:
  fs::path command_;
  fs::path adapter_;
};

TEST_F(Sycl, SaysSoIfTheAdapterWasNotBuilt) {
  const Outcome outcome = run_alone({"sycl", "--", "echo", "ran"});
  EXPECT_EQ(outcome.status, 4);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("CAPSTAN_UR_INCLUDE_DIR"));
}

TEST_F(Sycl, LoadsTheAdapterBesideItInPlaceOfAnyOther) {
  install_in("a préfix");
  EXPECT_EQ(seen_by_program("UR_ADAPTERS_FORCE_LOAD", {"UR_ADAPTERS_FORCE_LOAD=other.so"}), adapter() + "\n");
}

TEST_F(Sycl, QuotesAPathThatTheLoaderWouldRefuse) {
  install_in("a:b");
  EXPECT_EQ(seen_by_program("UR_ADAPTERS_FORCE_LOAD"), '"' + adapter() + "\"\n");
}

TEST_F(Sycl, RefusesAPathThatTheLoaderWouldSplit) {
  install_in("a,b");
  const Outcome outcome = run_copy({"sycl", "--", "true"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("comma"));
}

TEST_F(Sycl, AllowsEveryDeviceUnlessTheUserHasAList) {
  install_in("prefix");
  EXPECT_EQ(seen_by_program("SYCL_DEVICE_ALLOWLIST", {"-u", "SYCL_DEVICE_ALLOWLIST"}), "\n");
  EXPECT_EQ(seen_by_program("SYCL_DEVICE_ALLOWLIST", {"SYCL_DEVICE_ALLOWLIST=DeviceType:gpu"}),
            "DeviceType:gpu\n");
}

TEST_F(Sycl, PassesOnASelectorOnlyIfItMatchesADevice) {
  install_in("prefix");
  EXPECT_EQ(run_copy({"sycl", "-d", "opencl:1", "--", "printenv", "CAPSTAN_DEVICE"}).out, "opencl:1\n");
  EXPECT_EQ(run_copy({"sycl", "-d", "opencl:99", "--", "true"}).status, 3);
  EXPECT_EQ(run_copy({"sycl", "-d", "no:such:thing", "--", "true"}).status, 2);
}

TEST_F(Sycl, PassesArgumentsOnAsTheyAre) {
  install_in("prefix");
  const Outcome echoed = run_copy({"sycl", "--", "printf", "%s|", "$HOME; *", "[a,b]", "", "-d", "--"});
  EXPECT_EQ(echoed.out, "$HOME; *|[a,b]||-d|--|");
  EXPECT_EQ(echoed.err, "");
}

TEST_F(Sycl, EndsAsTheProgramDoesOrSaysWhyItCannotRun) {
  install_in("prefix");
  EXPECT_EQ(run_copy({"sycl", "--", "sh", "-c", "exit 42"}).status, 42);
  EXPECT_EQ(run_copy({"sycl", "--", "sh", "-c", "kill -TERM $$"}).status, -SIGTERM);
  EXPECT_EQ(run_copy({"sycl", "--", "./out"}).status, 126);
  EXPECT_EQ(run_copy({"sycl"}).status, 2);
  EXPECT_EQ(run_copy({"sycl", "--"}).status, 2);

  const Outcome absent = run_copy({"sycl", "--", "./absent"});
  EXPECT_EQ(absent.status, 127);
  EXPECT_THAT(absent.err, HasSubstr("cannot run './absent'"));
}

}  // namespace
}  // namespace capstan::command_test
