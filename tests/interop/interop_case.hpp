#pragma once

#include "driver.hpp"
#include "support/pool_case.hpp"

namespace capstan::interop {

using conformance::all_are;
using conformance::all_kinds;
using conformance::code_of;
using conformance::eventually;
using conformance::Hold;
using conformance::length;
using conformance::Obstacle;

inline constexpr std::size_t array_bytes = length * sizeof(Word);

/// The driver of the device's backend.
std::unique_ptr<Driver> make_driver(const Device& device);

/// The cases share two contexts, which are slow to make on a GPU. Each case ends by finishing both, releasing
/// its raw handles, and checking that no simulated driver was misused.
class Interop : public testing::Test {
 public:
  static void SetUpTestSuite();
  static void TearDownTestSuite();

 protected:
  Interop();
  void TearDown() override;

  [[nodiscard]] Queue borrow_queue(Raw handle) const {
    return driver.import_queue(handle, Ownership::borrow, false);
  }
  [[nodiscard]] Event borrow_event(Raw handle) const {
    return driver.import_event(handle, Ownership::borrow, std::nullopt);
  }

  /// Device memory that lasts until the case has finished the device.
  std::span<Word> device_words(Word value);

  conformance::Workbench& bench;
  Driver& driver;
  Driver& foreign;                ///< For the same hardware in another context.
  sim::Control* const simulator;  ///< Null unless the device is simulated.
  const Device device = bench.device;
  const bool on_opencl = device.backend() == Backend::opencl;
  const Queue queue{device};

 private:
  std::vector<Allocation<Word>> arrays_;
};

}  // namespace capstan::interop
