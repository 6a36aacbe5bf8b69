#pragma once

#include "drivers/level_zero/mirror.hpp"
#include "drivers/level_zero/overlay.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace capstan::sim::level_zero {

/// Memory that the host can address and a command may have written.
struct Write {
  std::optional<std::weak_ptr<const Mirror>> mirror;  ///< Empty for ordinary memory; expired once freed.
  AddressRange range;
  Extent extent = Extent::exact;
};

/// The writes that are ordered before some point and that the host cannot see yet. Histories share their
/// past, so copying and merging cost the same however long they are.
class History {
 public:
  void merge(const History& other);
  void add(std::vector<Write> writes);

  /// Lets the host see all of it. That also takes these writes out of every other history.
  void show_host(Overlay& overlay) const;

 private:
  struct Node {
    ~Node();
    std::vector<std::shared_ptr<Node>> earlier;
    std::vector<Write> writes;
  };

  bool empty() const { return !last_ || (last_->earlier.empty() && last_->writes.empty()); }

  std::shared_ptr<Node> last_;
};

}  // namespace capstan::sim::level_zero
