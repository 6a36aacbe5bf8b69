#pragma once

#include "submission.hpp"

#include <capstan/range.hpp>

#include <span>

namespace capstan::ur {

// Copies and fills as UR allows them, which is more than Capstan does.

/// A copy onto itself does nothing. That is how libsycl reads back a buffer that works in the client's
/// memory.
void submit_copy(Submission& submission, void* destination, Pitch destination_pitch, const void* source,
                 Pitch source_pitch, Range extent);

inline void submit_copy(Submission& submission, void* destination, const void* source, std::size_t bytes) {
  submit_copy(submission, destination, {}, source, {}, bytes);
}

/// The destination may be any memory that a copy takes.
void submit_fill(Submission& submission, void* destination, Pitch pitch, std::span<const std::byte> pattern,
                 Range extent);

inline std::span<const std::byte> bytes_at(const void* first, std::size_t size) noexcept {
  return {static_cast<const std::byte*>(first), size};
}

}  // namespace capstan::ur
