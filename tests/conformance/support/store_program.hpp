#pragma once

#include "support/checks.hpp"

#include <capstan/capstan.hpp>

#include <string_view>

namespace capstan::conformance {

/// The smallest useful program, for cases about building.
inline constexpr std::string_view store_source = R"(
#ifndef VALUE
#define VALUE 42
#endif
kernel void store(global uint* out) { *out = VALUE; }
)";

/// What the program's kernel `store` writes.
inline Word stored_by(const Program& program) {
  const Queue queue{program.device()};
  const auto out = program.device().allocate<Word>(1, MemoryKind::shared);
  out[0] = 0;
  queue.launch(program.kernel("store"), {.global = 1, .reach = Reach::arguments}, out);
  queue.finish();
  return out[0];
}

}  // namespace capstan::conformance
