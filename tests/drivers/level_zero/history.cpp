#include "drivers/level_zero/history.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace capstan::sim::level_zero {

History::Node::~Node() {
  // A chain can be too long to destroy by recursion.
  while (!earlier.empty()) {
    const auto node = std::move(earlier.back());
    earlier.pop_back();
    if (node.use_count() == 1)
      std::ranges::copy(std::exchange(node->earlier, {}), std::back_inserter(earlier));
  }
}

void History::merge(const History& other) {
  if (other.empty() || other.last_ == last_) return;
  if (empty()) {
    last_ = other.last_;
    return;
  }
  auto node = std::make_shared<Node>();
  node->earlier = {last_, other.last_};
  last_ = std::move(node);
}

void History::add(std::vector<Write> writes) {
  if (writes.empty()) return;
  auto node = std::make_shared<Node>();
  node->writes = std::move(writes);
  if (!empty()) node->earlier = {last_};
  last_ = std::move(node);
}

void History::show_host(Overlay& overlay) const {
  if (empty()) return;
  // Each write shows the devices' latest bytes, so the order does not matter.
  for (std::vector left{last_}; !left.empty();) {
    const auto node = std::move(left.back());
    left.pop_back();
    for (const Write& write : std::exchange(node->writes, {})) {
      if (!write.mirror) {
        overlay.show_host(write.range);
      } else if (const auto mirror = write.mirror->lock()) {
        mirror->show_host(write.range, write.extent);
      }
    }
    std::ranges::copy(std::exchange(node->earlier, {}), std::back_inserter(left));
  }
}

}  // namespace capstan::sim::level_zero
