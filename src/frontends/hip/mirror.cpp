#include "mirror.hpp"

#include "memory.hpp"

#include <capstan/temporary.hpp>
#include <capstan/usm_pool.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

namespace capstan::hip {
namespace {

struct Mirrored {
  Memory memory;
  std::byte* copy = nullptr;  ///< On the device.
};

/// Launches on one allocation take turns, or each would overwrite the other's atomic updates.
struct Turns {
  std::mutex
      mutex;  ///< Also keeps one launch's commands together, so that the next can have the same scratch.
  std::map<const void*, Event> written_back;  ///< By the allocation's base.
};

Turns& turns() {
  static auto* const all = new Turns;
  return *all;
}

/// Stores no other byte, since the host or another stream may be using it.
void write_changes(std::byte* target, const std::byte* before, const std::byte* after,
                   std::size_t size) noexcept {
  constexpr std::size_t stride = 256;
  for (std::size_t first = 0; first < size; first += stride) {
    const std::size_t end = std::min(first + stride, size);
    if (std::memcmp(before + first, after + first, end - first) == 0) continue;
    for (std::size_t i = first; i < end; ++i) {
      if (before[i] != after[i]) target[i] = after[i];
    }
  }
}

/// What a pointer lies in, or else is the end of.
std::optional<Memory> memory_around(const void* pointer) {
  if (pointer == nullptr) return std::nullopt;
  const std::optional<Memory> memory = find_memory(pointer);
  return memory ? memory : find_memory(static_cast<const std::byte*>(pointer) - 1);
}

}  // namespace

void Mirror::launch(const Device& device, const Queue& queue, std::span<void*> pointers,
                    const std::function<void()>& launch) {
  const std::lock_guard lock{turns().mutex};
  std::vector<Mirrored> all;
  std::vector<Temporary<std::byte>> copies;
  std::size_t total = 0;
  for (void*& pointer : pointers) {
    const std::optional<Memory> memory = memory_around(pointer);
    if (!memory || !memory->needs_mirror_on(device)) continue;
    auto found = std::ranges::find(all, memory->base, [](const Mirrored& one) { return one.memory.base; });
    if (found == all.end()) {
      const std::size_t skew = reinterpret_cast<std::uintptr_t>(memory->base) % default_alignment;
      copies.emplace_back(device.handle().default_pool(), skew + memory->size, queue);
      found = all.insert(all.end(), {*memory, copies.back().data() + skew});
      total += memory->size;
    }
    pointer = found->copy + memory->offset_of(pointer);
  }
  if (all.empty()) return launch();

  std::map<const void*, Event>& written_back = turns().written_back;
  std::erase_if(written_back, [](const auto& last) { return last.second.has_ended(); });
  for (const Mirrored& one : all) {
    if (const auto last = written_back.find(one.memory.base); last != written_back.end())
      queue.wait(last->second);
  }

  // The first half is what the kernel was given, and the second what it left.
  const std::shared_ptr<std::vector<std::byte>> states = scratch(2 * total);
  const auto read_copies = [&](std::byte* next) {
    for (const auto& [memory, copy] : all) {
      queue.copy(next, copy, memory.size);
      next += memory.size;
    }
  };
  try {
    for (const auto& [memory, copy] : all) queue.copy(copy, memory.base, memory.size);
    read_copies(states->data());
    launch();
    read_copies(states->data() + total);
  } catch (...) {
    queue.callback([states] {});  // The copies so far still write to it.
    throw;
  }
  queue.callback([all, states, total] {
    const std::byte* before = states->data();
    for (const Mirrored& one : all) {
      write_changes(one.memory.base, before, before + total, one.memory.size);
      before += one.memory.size;
    }
  });
  const Event end = queue.record();
  for (const Mirrored& one : all) written_back.insert_or_assign(one.memory.base, end);
}

std::shared_ptr<std::vector<std::byte>> Mirror::scratch(std::size_t bytes) {
  std::shared_ptr<std::vector<std::byte>> buffer = scratch_.lock();
  if (buffer == nullptr || buffer->size() < bytes)
    scratch_ = buffer = std::make_shared<std::vector<std::byte>>(bytes);
  return buffer;
}

}  // namespace capstan::hip
