#include "drivers/level_zero/operand.hpp"

#include "drivers/level_zero/driver.hpp"

namespace capstan::sim::level_zero {

Operand::Operand(Command& command, const List& list, const void* pointer, std::size_t size)
    : address_(address_of(pointer)) {
  require(pointer != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  if (size == 0) throw Violation("rule 14: the size is 0").returning(ZE_RESULT_ERROR_INVALID_SIZE);
  if (!driver().memory().arena().contains(pointer)) return;
  block_ = driver().usm.find(pointer, size, *list.context);
  block_->check_usable(*list.device);
  command.resources.push_back(block_);
}

const std::byte* Operand::read(Task& task, std::size_t offset, std::size_t size,
                               std::vector<std::byte>& scratch) const {
  const AddressRange part{address_ + offset, size};
  if (block_) return device_bytes(part);
  scratch.resize(size);
  task.stream->context->overlay.read(part, scratch.data());
  return scratch.data();
}

void Operand::write(Task& task, std::size_t offset, std::size_t size, const void* bytes) const {
  if (block_) {
    std::memcpy(open_to_write(task, offset, size), bytes, size);
    return;
  }
  const AddressRange part{address_ + offset, size};
  task.stream->context->overlay.write(part, static_cast<const std::byte*>(bytes));
  task.writes.push_back({std::nullopt, part});
}

std::byte* Operand::open_to_write(Task& task, std::size_t offset, std::size_t size) const {
  const AddressRange part{address_ + offset, size};
  if (block_->mirror) task.writes.push_back({block_->mirror, part});
  return device_bytes(part);
}

std::byte* Operand::device_bytes(AddressRange part) const {
  // Also before a write, or what the host wrote earlier would later be taken for newer.
  if (block_->mirror) block_->mirror->show_device(part, Extent::exact);
  return driver().memory().arena().device(part.begin);
}

}  // namespace capstan::sim::level_zero
