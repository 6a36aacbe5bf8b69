#pragma once

#include "drivers/common/protocol.hpp"

#include <cstddef>
#include <map>
#include <vector>

namespace capstan::sim::level_zero {

/// What commands have written to ordinary host memory. Later commands see it, but the host does not yet.
class Overlay {
 public:
  void write(AddressRange range, const std::byte* bytes);
  /// Reads `range` as a command sees it.
  void read(AddressRange range, std::byte* bytes);
  /// Stores what is held for `range` in the memory itself.
  void show_host(AddressRange range);

 private:
  using Pieces = std::map<std::uintptr_t, std::vector<std::byte>>;

  /// Makes sure that no piece straddles `address`. Returns the first piece from there on.
  Pieces::iterator split_at(std::uintptr_t address);

  Pieces pieces_;  ///< By their start. They do not overlap.
};

}  // namespace capstan::sim::level_zero
