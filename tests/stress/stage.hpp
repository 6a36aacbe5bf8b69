#pragma once

#include "interop/driver.hpp"
#include "support/workbench.hpp"

#include <deque>
#include <functional>
#include <memory>

namespace capstan::stress {

using namespace conformance;

/// New contexts for a chapter to run on. A chapter may end at any call, so the stage also owns what must
/// outlast its pending work.
class Stage {
 public:
  Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// Ends a chapter's set-up: driver calls may fail from here on.
  void begin();

  /// What the next `begin` does.
  void on_begin(std::function<void()> arm) { arm_ = std::move(arm); }

  /// Ordinary host memory.
  std::span<Word> pageable(Word value, std::size_t count = length);

  /// Has `settle` finish this device too.
  Device watch(Device device) { return devices_.emplace_back(std::move(device)); }

  /// The driver's own calls, in the context of `first`.
  interop::Driver& raw();

  /// Waits for all work. Gives the first failure that was still to be reported.
  std::optional<Error> settle();

 private:
  std::vector<Device> devices_ = fresh_pair();
  std::deque<std::vector<Word>> pageable_;
  std::unique_ptr<interop::Driver> raw_;
  std::function<void()> arm_;

 public:
  Workbench first{devices_.at(0)};
  Workbench second{devices_.at(1)};           ///< In the same context.
  Workbench stranger{watch(fresh_device())};  ///< In another.
};

}  // namespace capstan::stress
