#pragma once

#include <atomic>
#include <cstddef>

namespace capstan::hip {

/// Lives in each callback of the program's own, until that has run or been skipped.
///
/// The count is for the whole process, since events can put any stream's callback ahead of a command.
class PendingCallback {
 public:
  PendingCallback() noexcept { ++count(); }
  PendingCallback(const PendingCallback& /*other*/) noexcept { ++count(); }
  PendingCallback& operator=(const PendingCallback&) = delete;
  ~PendingCallback() { --count(); }

  [[nodiscard]] static bool exists() noexcept { return count() != 0; }

 private:
  static std::atomic<std::size_t>& count() noexcept {
    static constinit std::atomic<std::size_t> live{0};
    return live;
  }
};

}  // namespace capstan::hip
