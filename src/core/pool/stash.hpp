#pragma once

#include "core/pool/bins.hpp"
#include "core/pool/chunk.hpp"

#include <memory>

namespace capstan::core {

class Timeline;

/// The chunks that one queue has freed into one pool, by size and by age. They are never merged, so each
/// keeps its own position.
struct Stash {
  std::shared_ptr<Timeline> timeline;
  Chunk* oldest = nullptr;
  Chunk* newest = nullptr;
  Bins bins;

  /// Lists the chunk by age, just after `older`, or first if that is null.
  void link(Chunk& chunk, Chunk* older) noexcept {
    Chunk*& slot = older != nullptr ? older->newer : oldest;
    chunk.stash = this;
    chunk.older = older;
    chunk.newer = slot;
    (slot != nullptr ? slot->older : newest) = &chunk;
    slot = &chunk;
  }

  void unlink(Chunk& chunk) noexcept {
    (chunk.older != nullptr ? chunk.older->newer : oldest) = chunk.newer;
    (chunk.newer != nullptr ? chunk.newer->older : newest) = chunk.older;
    chunk.stash = nullptr;
  }
};

}  // namespace capstan::core
