#include "check/report.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

namespace capstan::tool {
namespace {

constexpr std::array verdicts{Verdict::passed,  Verdict::skipped,   Verdict::failed,
                              Verdict::crashed, Verdict::timed_out, Verdict::not_run};

/// The results of one device.
struct Tally {
  Tally(const Json& device, const std::vector<CaseResult>& all) {
    for (const CaseResult& result : all) {
      if (result.device != device.value("selector", "")) continue;
      results.push_back(&result);
      ++counts[result.verdict];
      time += result.time;
    }
  }

  std::vector<const CaseResult*> results;
  std::map<Verdict, std::size_t> counts;
  Seconds time{};
};

std::string title_of(const Json& device) {
  return device.value("selector", "") + " " + device.value("name", "");
}

std::string junit_case(const CaseResult& result) {
  const std::size_t dot = result.name.find('.');
  std::string xml = fmt::format(R"(    <testcase classname="{}.{}" name="{}" time="{:.3f}">)",
                                xml_text(result.device), xml_text(result.name.substr(0, dot)),
                                xml_text(result.name.substr(dot + 1)), result.time.count());
  if (result.is_bad()) {
    xml += fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                       result.verdict == Verdict::failed ? "failure" : "error", name_of(result.verdict),
                       xml_text(result.reason), xml_text(result.output));
  } else if (result.verdict != Verdict::passed) {
    xml += fmt::format(R"(<skipped message="{}"/>)", xml_text(result.reason));
  }
  return xml + "</testcase>\n";
}

}  // namespace

void CheckReport::print() const {
  for (const CaseResult& result : results) {
    if (!result.is_bad()) continue;
    print_text(fmt::format("\n--- {} on {}: {}, as {}\n{}\n", result.name, result.device,
                           name_of(result.verdict), result.reason, result.output));
  }
  Table rows{{"Device", "Passed", "Skipped", "Failed", "Crashed", "Timed out", "Not run"}};
  for (const Json& device : devices) {
    Tally tally{device, results};
    rows.emplace_back(1, title_of(device));
    for (const Verdict verdict : verdicts) rows.back().push_back(std::to_string(tally.counts[verdict]));
  }
  print_table(rows, "lrrrrrr");
}

Json CheckReport::json() const {
  Json report{{"devices", Json::array()}};
  for (const Json& device : devices) {
    Tally tally{device, results};
    Json entry;
    for (const char* key : {"selector", "name", "platform", "driver_version"}) entry[key] = device.at(key);
    for (const Verdict verdict : verdicts) entry["counts"][name_of(verdict)] = tally.counts[verdict];
    for (const CaseResult* result : tally.results) {
      entry["cases"].push_back({{"name", result->name},
                                {"result", name_of(result->verdict)},
                                {"seconds", result->time.count()},
                                {"reason", result->reason},
                                {"output", result->output}});
    }
    report["devices"].push_back(entry);
  }
  return report;
}

std::string CheckReport::junit() const {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"capstan check\">\n";
  for (const Json& device : devices) {
    Tally tally{device, results};
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" "
        "time=\"{:.3f}\">\n",
        xml_text(title_of(device)), tally.results.size(), tally.counts[Verdict::failed],
        tally.counts[Verdict::crashed] + tally.counts[Verdict::timed_out],
        tally.counts[Verdict::skipped] + tally.counts[Verdict::not_run], tally.time.count());
    xml += "    <properties>\n";
    for (const char* key : {"platform", "driver_version", "memory_model"}) {
      xml +=
          fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", key, xml_text(device.value(key, "")));
    }
    xml += "    </properties>\n";
    for (const CaseResult* result : tally.results) xml += junit_case(*result);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace capstan::tool
