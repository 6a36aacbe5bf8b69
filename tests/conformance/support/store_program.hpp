#pragma once

#include "store.cl.hpp"
#include "support/checks.hpp"

#include <capstan/capstan.hpp>

#include <string_view>

namespace capstan::conformance {

/// The smallest useful program. It stores 42, or the macro VALUE.
inline const std::string_view store_source = kernels::store.source;

/// That program, from source where the device takes it and otherwise from SPIR-V.
inline Program store_program(const Device& device) {
  return device.capabilities().opencl_c ? Program::from_source(device, store_source)
                                        : Program::from_embedded(device, kernels::store);
}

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
