#pragma once

#include <cstddef>
#include <memory>

namespace capstan::bench {

/// One way to do a case's operation. It owns its context and all that is in it.
class Side {
 public:
  Side() = default;
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  virtual ~Side() = default;

  /// Does the operation this many times, at least once, and returns when all of it is complete. Timed.
  virtual void run(std::size_t operations) = 0;

  /// Throws unless every operation so far had its effect. Not timed.
  virtual void verify() = 0;
};

using SidePtr = std::unique_ptr<Side>;

}  // namespace capstan::bench
