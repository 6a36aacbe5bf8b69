#pragma once

#include "drivers/level_zero/list.hpp"
#include "drivers/level_zero/usm.hpp"

namespace capstan::sim::level_zero {

/// Memory that a command other than a launch reads or writes: part of an allocation, or ordinary host memory.
class Operand {
 public:
  /// Checks that the device of `list` can access the bytes, and makes `command` one of their users.
  Operand(Command& command, const List& list, const void* pointer, std::size_t size);

  bool is_ordinary() const { return !block_; }

  /// For the command's work. The bytes that read() returns may lie in `scratch`.
  const std::byte* read(Task& task, std::size_t offset, std::size_t size,
                        std::vector<std::byte>& scratch) const;
  void write(Task& task, std::size_t offset, std::size_t size, const void* bytes) const;
  /// Where to store bytes of an operand that is not ordinary.
  std::byte* open_to_write(Task& task, std::size_t offset, std::size_t size) const;

 private:
  std::byte* device_bytes(AddressRange part) const;

  std::shared_ptr<Block> block_;
  std::uintptr_t address_;
};

}  // namespace capstan::sim::level_zero
