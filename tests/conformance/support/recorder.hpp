#pragma once

#include "support/fixture.hpp"

#include <capstan/activity.hpp>

#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace capstan::conformance {

/// Keeps every record, with texts that last.
class Recorder {
 public:
  /// The records so far of these kinds, and of one queue if it is given.
  std::vector<Activity> recorded(const std::set<ActivityKind>& kinds, std::optional<std::uint64_t> on = {});

 private:
  void keep(std::span<const Activity> batch);

  std::mutex records_mutex_;
  std::set<std::string> texts_;
  std::vector<Activity> records_;
  Subscription subscription_{[this](std::span<const Activity> batch) { keep(batch); }};
};

/// A case that is subscribed before its queue is made. The audit outlasts the subscription.
class RecordedCase : public testing::Test, public DriverAudit, public Recorder, public Workbench {
 protected:
  using enum ActivityKind;

  RecordedCase() : Workbench{fresh_device()} {}

  const Allocation<Word> words = make_words(MemoryKind::device, 0);
};

}  // namespace capstan::conformance
