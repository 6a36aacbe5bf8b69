#include "interop_case.hpp"

namespace capstan::interop {

struct Contexts {
  conformance::DriverAudit audit;
  conformance::Workbench bench{conformance::fresh_device()};
  std::unique_ptr<Driver> driver = make_driver(bench.device);
  std::unique_ptr<Driver> foreign = make_driver(conformance::fresh_device());
};

namespace {

std::shared_ptr<Contexts> shared_by_cases;

std::shared_ptr<Contexts> contexts_for_case() {
  if (shared_by_cases != nullptr) return shared_by_cases;
  auto made = std::make_shared<Contexts>();
  if (made->audit.simulator == nullptr) shared_by_cases = made;
  return made;
}

}  // namespace

std::unique_ptr<Driver> make_driver(const Device& device) {
#ifdef WITH_LEVEL_ZERO
  if (device.backend() == Backend::level_zero) return make_level_zero_driver(device);
#endif
  return make_opencl_driver(device);
}

void Interop::TearDownTestSuite() { shared_by_cases.reset(); }

Interop::Interop()
    : contexts_{contexts_for_case()},
      bench{contexts_->bench},
      driver{*contexts_->driver},
      foreign{*contexts_->foreign},
      simulator{contexts_->audit.simulator} {}

void Interop::TearDown() {
  device.finish();
  foreign.device.finish();
  driver.release_all();
  foreign.release_all();
}

std::span<Word> Interop::device_words(Word value) {
  return arrays_.emplace_back(bench.make_words(MemoryKind::device, value)).span();
}

}  // namespace capstan::interop
