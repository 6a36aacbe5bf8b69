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

struct Contexts;

/// Each case has two contexts, and ends by finishing both and releasing its raw handles. They are slow to
/// make on a GPU, so cases share them. A simulator's counts are of the whole driver, so there each case has
/// its own, and leaves nothing behind.
class Interop : public testing::Test {
  const std::shared_ptr<Contexts> contexts_;

 public:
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
