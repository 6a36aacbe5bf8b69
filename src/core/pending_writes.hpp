#pragma once

#include "core/address.hpp"
#include "core/lock.hpp"
#include "core/timeline.hpp"

#include <vector>

namespace capstan::core {

/// For the quirk `early_copy_reads`: the ordinary memory that a context's copies may still write. It may name
/// more than that, never less. Thread-safe.
class PendingWrites {
 public:
  struct Bytes {
    Address begin;
    Address end;
  };

  /// They count until all that has been submitted on `timeline` is known to be complete.
  void add(Bytes bytes, const Timeline& timeline);

  /// Called before a timeline is destroyed.
  void forget(const Timeline& timeline) noexcept;

  [[nodiscard]] bool overlap(Bytes bytes) const;

 private:
  struct Write {
    [[nodiscard]] bool is_over() const noexcept { return until <= timeline->completed(); }

    Bytes bytes;
    const Timeline* timeline;  ///< Not owned: its end may run a user's destructors, so no lock is held then.
    Position until;
  };

  mutable Mutex mutex_;
  std::vector<Write> writes_;
};

}  // namespace capstan::core
