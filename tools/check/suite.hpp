#pragma once

#include "support/supervisor.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace capstan::tool {

enum class Verdict { not_run, passed, skipped, failed, crashed, timed_out };

/// The enumerator's name.
std::string name_of(Verdict verdict);

/// One case on one device.
struct CaseResult {
  std::string device;  ///< Its selector.
  std::string name;    ///< Such as "Queues.RunInOrder".
  Verdict verdict = Verdict::not_run;
  std::string reason{};
  std::string output{};  ///< Kept only if `is_bad`.
  Seconds time{};

  [[nodiscard]] bool is_bad() const { return verdict >= Verdict::failed; }
};

/// The conformance suite's executable, which has GoogleTest's options and output.
class Suite {
 public:
  Suite(std::string path, Seconds limit) : path_{std::move(path)}, limit_{limit} {}

  /// The names that the filter matches. Throws if there are none.
  [[nodiscard]] std::vector<std::string> list(const std::string& filter) const;

  [[nodiscard]] Job job_for(const CaseResult& result, std::size_t id) const;

  /// Fills in the result from how its job ended.
  static void judge(CaseResult& result, const Ending& ending);

 private:
  [[nodiscard]] Command command_for(const std::string& filter) const;

  std::string path_;
  Seconds limit_;
};

}  // namespace capstan::tool
