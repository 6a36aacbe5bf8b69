#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::sim {

/// Counts driver calls and decides which of them fail. Control describes each kind of failure.
class CallLog {
 public:
  /// Counts a call, and returns the code that it must fail with, if any. `exhausted` is the driver's code
  /// for running out of resources, or empty for a call that fail_nth() passes over.
  std::optional<int> record(std::string_view name, std::optional<int> exhausted);

  /// Whether the launch being submitted must fail when it runs.
  bool take_launch_failure();

  /// Whether the device must be lost at the call that was just recorded.
  bool take_loss();

  std::uint64_t count(std::string_view name) const;
  std::uint64_t total() const { return total_; }
  std::vector<std::string> names() const;

  void fail(std::string_view name, std::uint64_t nth, int code, std::uint64_t times);
  void fail_nth(std::uint64_t nth, std::uint64_t times);
  void lose_at(std::uint64_t nth) { failures_.loss_at = fallible_ + nth; }
  void fail_next_launch() { failures_.launch = true; }
  bool fired() const { return failures_.fired; }
  void clear_failures() { failures_ = {}; }

 private:
  struct NamedFailure {
    std::string name;
    std::uint64_t first;  ///< The count of the first call that fails.
    std::uint64_t times;
    int code;
  };

  struct Failures {
    std::vector<NamedFailure> named;
    // These count fallible calls.
    std::uint64_t first = 0;
    std::uint64_t times = 0;
    std::optional<std::uint64_t> loss_at;
    bool launch = false;
    bool fired = false;
  };

  std::map<std::string, std::uint64_t, std::less<>> counts_;
  std::uint64_t total_ = 0;
  std::uint64_t fallible_ = 0;  ///< The calls that had a code for running out of resources.
  Failures failures_;
};

}  // namespace capstan::sim
