#include "trace/summary.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace capstan::tool {

void Summary::add(const TraceEvent& event) {
  if (!event.is_slice() || event.category == "wait") return;
  Totals& totals = categories_[event.category][event.name];
  ++totals.calls;
  totals.total += event.duration;
  totals.least = std::min(totals.least, event.duration);
  totals.most = std::max(totals.most, event.duration);
  totals.bytes += event.bytes;
}

Json Summary::json() const {
  std::vector<Json> rows;
  for (const auto& [category, names] : categories_) {
    for (const auto& [name, totals] : names) {
      rows.push_back({{"category", category},
                      {"name", name},
                      {"calls", totals.calls},
                      {"total_us", totals.total},
                      {"mean_us", totals.total / static_cast<double>(totals.calls)},
                      {"min_us", totals.least},
                      {"max_us", totals.most},
                      {"bytes", static_cast<std::uint64_t>(std::clamp(totals.bytes, 0.0, 0x1p63))}});
    }
  }
  std::ranges::sort(rows, {}, [](const Json& row) {
    return std::tuple{row.at("category") != "launch", row.at("category") != "copy",
                      -row.value("total_us", 0.0), row.value("name", "")};
  });
  return rows;
}

void Summary::print() const {
  Table rows{{"Kind", "Name", "Calls", "Total", "Mean", "Minimum", "Maximum", "Bytes"}};
  for (const Json& row : json()) {
    const auto time = [&](const char* key) { return format_time(row.value(key, 0.0) / 1e6); };
    rows.push_back({row.value("category", ""), row.value("name", ""), row.at("calls").dump(),
                    time("total_us"), time("mean_us"), time("min_us"), time("max_us"),
                    row.at("bytes") == 0 ? "" : format_bytes(row.at("bytes"))});
  }
  if (rows.size() == 1) {
    print_text("The trace holds no commands.\n");
  } else {
    print_table(rows, "llrrrrrr");
  }
}

}  // namespace capstan::tool
