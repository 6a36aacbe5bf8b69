#include "interop_case.hpp"

namespace capstan::interop {
namespace {

struct Shared {
  conformance::DriverAudit audit;
  conformance::Workbench bench{conformance::fresh_device()};
  std::unique_ptr<Driver> driver = make_driver(bench.device);
  std::unique_ptr<Driver> foreign = make_driver(conformance::fresh_device());
};

std::unique_ptr<Shared> shared_by_cases;

}  // namespace

std::unique_ptr<Driver> make_driver(const Device& device) {
#ifdef WITH_LEVEL_ZERO
  if (device.backend() == Backend::level_zero) return make_level_zero_driver(device);
#endif
  return make_opencl_driver(device);
}

void Interop::SetUpTestSuite() { shared_by_cases = std::make_unique<Shared>(); }
void Interop::TearDownTestSuite() { shared_by_cases.reset(); }

Interop::Interop()
    : bench{shared_by_cases->bench},
      driver{*shared_by_cases->driver},
      foreign{*shared_by_cases->foreign},
      simulator{shared_by_cases->audit.simulator} {}

void Interop::TearDown() {
  device.finish();
  foreign.device.finish();
  driver.release_all();
  foreign.release_all();
  if (simulator == nullptr) return;
  for (const std::string& violation : simulator->take_violations()) ADD_FAILURE() << violation;
}

std::span<Word> Interop::device_words(Word value) {
  return arrays_.emplace_back(bench.make_words(MemoryKind::device, value)).span();
}

}  // namespace capstan::interop
