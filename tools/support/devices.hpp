#pragma once

#include "support/failure.hpp"
#include "support/libexec.hpp"
#include "support/output.hpp"
#include "support/supervisor.hpp"

#include <string>

namespace capstan::tool {

/// The selected devices as `capstan info` describes them; never empty. A child asks, so that a driver that
/// hangs or crashes as it loads cannot take the command with it.
inline Json find_devices(const std::string& selector, Seconds limit = std::chrono::minutes{2}) {
  const Ending ending = supervise({{{own_path(), "info", "--json", "--device", selector}}, limit});
  if (ending.exited_with(status::usage) || ending.exited_with(status::no_device)) {
    print_progress(ending.err);
    throw Failure{ending.code, "nothing was run"};
  }
  const Json report = Json::parse(ending.out, nullptr, /*allow_exceptions=*/false);
  if (ending.exited_with(status::success) && report.contains("devices")) return report.at("devices");
  print_progress(ending.out + ending.err);
  throw Failure{status::failed, "cannot list the devices: 'capstan info' " + ending.describe()};
}

}  // namespace capstan::tool
