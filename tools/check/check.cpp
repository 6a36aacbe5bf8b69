// `capstan check`.

#include "check/report.hpp"
#include "check/suite.hpp"
#include "commands.hpp"
#include "support/devices.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace capstan::tool {
namespace {

void run_cases(const Suite& suite, std::vector<CaseResult>& results, unsigned jobs) {
  const std::string total = std::to_string(results.size());
  Supervisor supervisor;
  std::size_t started = 0;
  for (std::size_t ended = 1; ended <= results.size(); ++ended) {
    for (; started < results.size() && supervisor.running() < jobs; ++started) {
      supervisor.start(suite.job_for(results[started], started));
    }
    const Ending ending = supervisor.next();
    CaseResult& result = results[ending.id];
    Suite::judge(result, ending);
    print_progress(fmt::format("[{:>{}}/{}] {:<9} {} {} ({:.2f} s){}{}\n", ended, total.size(), total,
                               name_of(result.verdict), result.device, result.name, result.time.count(),
                               result.reason.empty() ? "" : ": ", printable(result.reason)));
  }
}

void publish(CheckReport& report, const CheckOptions& options) {
  for (CaseResult& result : report.results) {
    if (result.verdict == Verdict::not_run) result.reason = "the run was interrupted";
  }
  if (options.json) {
    print_json(report.json());
  } else {
    report.print();
  }
  if (!options.junit.empty()) write_file(options.junit, report.junit());
}

}  // namespace

int check(const CheckOptions& options) {
  const Seconds limit{options.timeout};
  const Suite suite{
      options.suite.empty() ? find_in_libexec("capstan_conformance", "CAPSTAN_BUILD_TESTS") : options.suite,
      limit};
  const std::vector<std::string> names = suite.list(options.filter);
  if (options.list) {
    if (options.json) {
      print_json({{"cases", names}});
    } else {
      for (const std::string& name : names) print_text(name + '\n');
    }
    return status::success;
  }
  if (!options.junit.empty()) require_writable(options.junit);

  CheckReport report{find_devices(options.device), {}};
  for (const Json& device : report.devices) {
    for (const std::string& name : names) report.results.push_back({device.value("selector", ""), name});
  }
  try {
    run_cases(suite, report.results, options.jobs);
  } catch (const Interrupted&) {
    publish(report, options);
    throw;
  }
  publish(report, options);
  return std::ranges::any_of(report.results, &CaseResult::is_bad) ? status::failed : status::success;
}

}  // namespace capstan::tool
