#include "core/own_program.hpp"

#include "core/device.hpp"
#include "core/program.hpp"

namespace capstan::core {

std::shared_ptr<backend::Program> build_own_program(Device& device, std::string_view source) {
  return Program{device.share(), backend::CodeFormat::opencl_c, std::as_bytes(std::span{source}), {}}
      .driver();
}

}  // namespace capstan::core
