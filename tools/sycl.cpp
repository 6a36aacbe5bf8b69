// `capstan sycl`.

#include "commands.hpp"
#include "support/devices.hpp"

#include <cstdlib>

namespace capstan::tool {
namespace {

/// The path as an entry of UR_ADAPTERS_FORCE_LOAD. The loader splits that at every comma, and takes a colon
/// or a semicolon only within quotes.
std::string as_list_entry(const std::string& path) {
  if (path.find(',') != std::string::npos) {
    throw Failure{status::failed, "DPC++ cannot load '" + path + "', because that path has a comma in it"};
  }
  return path.find_first_of(":;") == std::string::npos ? path : '"' + path + '"';
}

}  // namespace

int sycl(const SyclOptions& options) {
  if (options.program.empty()) throw Failure{status::usage, "give a program after --; see --help"};
  const std::string adapter = find_part(
      "libur_adapter_capstan.so", CAPSTAN_TO_LIBDIR, "../lib",
      "DPC++'s headers: scripts/setup --all installs them, or CAPSTAN_UR_INCLUDE_DIR names their folder");

  Command command{options.program, {{"UR_ADAPTERS_FORCE_LOAD", as_list_entry(adapter)}}};
  // With no list at all, DPC++ hides the devices that are not Intel's.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread
  if (std::getenv("SYCL_DEVICE_ALLOWLIST") == nullptr) command.environment["SYCL_DEVICE_ALLOWLIST"] = "";
  if (!options.device.empty()) {
    find_devices(options.device);  // The program could only say that it has no device, and not why.
    command.environment["CAPSTAN_DEVICE"] = options.device;
  }
  replace_with(command);
}

}  // namespace capstan::tool
