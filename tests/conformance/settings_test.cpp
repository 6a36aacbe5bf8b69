#include "support/scenario.hpp"
#include "support/workbench.hpp"

#include <cstdlib>
#include <iostream>

namespace capstan::conformance {
namespace {

void set(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no work is running.
}

SCENARIO(use_and_list_quirks) {
  Workbench bench{Device::select()};
  set("CAPSTAN_LOG", "trace");
  EXPECT_TRUE(bench.is_usable(bench.queue));
  for (const Quirk& quirk : bench.device.quirks()) std::cout << quirk.name << ": " << quirk.reason << '\n';
}

SCENARIO(change_device) {
  const std::vector<Device> all = Device::all();
  for (const Device& device : all) {
    set("CAPSTAN_DEVICE", device.selector().value());
    EXPECT_EQ(Device::select(), device);
    EXPECT_EQ(Device::select_all(), std::vector{device});
  }
  set("CAPSTAN_DEVICE", "*:9999");
  EXPECT_ERROR_SAYING(Errc::not_found, "CAPSTAN_DEVICE", Device::select());
  EXPECT_EQ(Device::all(), all);
  EXPECT_EQ(Device::select_all("*:*"), all);
  set("CAPSTAN_DEVICE", "toaster");
  EXPECT_ERROR_SAYING(Errc::invalid_argument, "CAPSTAN_DEVICE", Device::select());
  set("CAPSTAN_DEVICE", "");
  EXPECT_EQ(Device::select_all(), all);
}

Outcome run_with(Environment environment) {
  environment.emplace("CAPSTAN_LOG", "");
  Outcome outcome = use_and_list_quirks.run(environment);
  EXPECT_TRUE(outcome.exited_with(0));
  return outcome;
}

TEST(Settings, TheDeviceIsReadAtEachSelection) { EXPECT_TRUE(change_device.run().exited_with(0)); }

TEST(Settings, TheLogIsSilentByDefaultEvenIfItIsSetLater) {
  EXPECT_FALSE(contains(run_with({}).err, "capstan"));
}

TEST(Settings, TheLogGoesToStderr) {
  const Outcome outcome = run_with({{"CAPSTAN_LOG", "debug"}});
  EXPECT_TRUE(contains(outcome.err, "[capstan"));
  EXPECT_FALSE(contains(outcome.out, "[capstan"));
}

TEST(Settings, AQuirkCanBeTurnedOnAndOff) {
  EXPECT_FALSE(
      contains(run_with({{"CAPSTAN_QUIRKS", "host_held_callbacks,-host_held_callbacks"}}).out, "host_held"));
  EXPECT_TRUE(
      contains(run_with({{"CAPSTAN_QUIRKS", "host_held_callbacks"}}).out, "host_held_callbacks: the"));
}

TEST(Settings, ABadValuePrintsTheGoodOnes) {
  const Outcome outcome = run_with({{"CAPSTAN_LOG", "loud"}, {"CAPSTAN_QUIRKS", "odd"}});
  for (const char* word : {"loud", "trace", "critical", "odd", "host_held_callbacks"}) {
    EXPECT_TRUE(contains(outcome.err, word));
  }
}

}  // namespace
}  // namespace capstan::conformance
