#pragma once

#include "drivers/common/violation.hpp"
#include "drivers/level_zero/specification.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

// How entry points check their parameters and fill their outputs.
namespace capstan::sim::level_zero {

/// An error that the specification defines as a return code, and that is no violation.
struct Refusal {
  ze_result_t code;
};

inline void require(bool condition, ze_result_t code) {
  if (!condition) throw Refusal{code};
}

template <class T>
T& required(T* pointer) {
  require(pointer != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return *pointer;
}

template <class T>
std::span<T> required(T* first, std::size_t count) {
  require(first != nullptr || count == 0, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return {first, count};
}

/// A descriptor or an output structure, which must say that it is of `type`.
template <class T>
T& typed(T* pointer, ze_structure_type_t type) {
  std::uint32_t given = 0;  // Not read as the enumeration: it may be anything.
  std::memcpy(&given, &required(pointer).stype, sizeof given);
  if (given != type) {
    throw Violation("rule 15: a structure's stype is {:#x}, not {:#x}", given,
                    static_cast<std::uint32_t>(type));
  }
  return *pointer;
}

/// An output structure with all but its header zeroed.
template <class T>
T& cleared(T* pointer, ze_structure_type_t type) {
  void* next = typed(pointer, type).pNext;
  *pointer = {};
  pointer->stype = type;
  pointer->pNext = next;
  return *pointer;
}

/// The structure of `type` in a `pNext` chain, or null. Clients may chain types that the driver does not
/// know.
template <class T>
T* chained(const void* next, ze_structure_type_t type) {
  while (next != nullptr) {
    ze_base_desc_t header{};
    std::memcpy(&header, next, sizeof header);
    if (header.stype == type) return static_cast<T*>(const_cast<void*>(next));
    next = header.pNext;
  }
  return nullptr;
}

/// Answers a query that takes a count and an array. Returns the part of the array to fill.
template <class T>
std::span<T> enumerate(std::uint32_t* count, T* array, std::size_t available) {
  const bool counting = required(count) == 0 || array == nullptr;
  if (counting || *count > available) *count = static_cast<std::uint32_t>(available);
  return counting ? std::span<T>() : std::span<T>(array, *count);
}

/// Answers a query that takes a size and a buffer. `bytes` includes any terminator.
template <class Size>
void deliver(std::string_view bytes, Size* size, void* buffer) {
  const bool measuring = required(size) == 0 || buffer == nullptr;
  require(measuring || *size >= bytes.size(), ZE_RESULT_ERROR_INVALID_SIZE);
  *size = static_cast<Size>(bytes.size());
  if (!measuring) bytes.copy(static_cast<char*>(buffer), bytes.size());
}

template <std::size_t Size>
void set_text(char (&field)[Size], std::string_view text) {
  field[text.copy(field, Size - 1)] = '\0';
}

}  // namespace capstan::sim::level_zero
