#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

namespace capstan::bench {

using Seconds = std::chrono::duration<double>;

/// One way to do a case's operation. It owns its context and all that is in it.
class Side {
 public:
  Side() = default;
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  virtual ~Side() = default;

  /// Does the operation this many times, at least once, and returns when all of it is complete. Timed.
  virtual void run(std::size_t operations) = 0;

  /// How long a `run` takes. A side in another process overrides it, to leave out the time of asking.
  virtual Seconds time(std::size_t operations) {
    // The side that ran last has the device and the caches. Taking them over is no part of the operation.
    run(1);
    const auto start = std::chrono::steady_clock::now();
    run(operations);
    return std::chrono::steady_clock::now() - start;
  }

  /// Throws unless every operation so far had its effect. Not timed.
  virtual void verify() = 0;
};

using SidePtr = std::unique_ptr<Side>;

}  // namespace capstan::bench
