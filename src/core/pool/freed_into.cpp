#include "core/pool/freed_into.hpp"

#include "core/pool/pool.hpp"

#include <algorithm>
#include <iterator>

namespace capstan::core {

bool FreedInto::add(Pool& pool, const std::weak_ptr<Pool>& owner) {
  const Lock lock{mutex_};
  if (!is_closed_) entries_.push_back({&pool, owner});
  return !is_closed_;
}

// From the back, which is where `clean_up` works.
void FreedInto::remove(const Pool& pool) noexcept {
  const Lock lock{mutex_};
  const auto found = std::find_if(entries_.rbegin(), entries_.rend(),
                                  [&](const Entry& entry) { return entry.pool == &pool; });
  if (found != entries_.rend()) entries_.erase(std::prev(found.base()));
}

void FreedInto::clean_up(const Timeline& timeline, std::uint64_t finish) {
  // A copy, so that a second thread in `finish` visits them all too.
  std::vector<Entry> entries;
  {
    const Lock lock{mutex_};
    entries = entries_;
  }
  for (; !entries.empty(); entries.pop_back()) {
    if (const std::shared_ptr<Pool> pool = entries.back().owner.lock()) pool->clean_up(timeline, finish);
  }
}

void FreedInto::clean_up_dropped(const Timeline& timeline) {
  std::vector<std::weak_ptr<Pool>> dropped;
  {
    const Lock lock{mutex_};
    for (const Entry& entry : entries_) {
      if (entry.owner.use_count() == 1) dropped.push_back(entry.owner);
    }
  }
  for (const std::weak_ptr<Pool>& owner : dropped) {
    if (const std::shared_ptr<Pool> pool = owner.lock()) pool->clean_up(timeline, every_finish);
  }
}

void FreedInto::close(const Timeline& timeline) {
  {
    const Lock lock{mutex_};
    is_closed_ = true;
  }
  const auto end = [this] {
    is_closing_.store(false);
    is_closing_.notify_all();
  };
  is_closing_.store(true);
  try {
    clean_up(timeline, every_finish);
  } catch (...) {
    end();
    throw;
  }
  end();
}

void FreedInto::wait_for_close() { is_closing_.wait(true); }

}  // namespace capstan::core
