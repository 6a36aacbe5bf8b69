#pragma once

#include "core/block.hpp"

#include <capstan/interop.hpp>

#include <memory>

namespace capstan::core {

/// The user's driver allocation, as a slab with one block. That goes once the work submitted before this
/// object's end is complete.
class ImportedMemory {
 public:
  ImportedMemory(std::shared_ptr<Device> device, void* base, std::size_t bytes, MemoryKind kind,
                 Ownership ownership);
  ImportedMemory(const ImportedMemory&) = delete;
  ImportedMemory& operator=(const ImportedMemory&) = delete;
  ~ImportedMemory();

  [[nodiscard]] const Block& block() const noexcept;

 private:
  struct State;

  static void release(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace capstan::core
