#pragma once

#include "drivers/common/build.hpp"
#include "drivers/level_zero/context.hpp"
#include "drivers/level_zero/usm.hpp"

#include <set>
#include <string>

namespace capstan::sim::level_zero {

struct Module : Object {
  using Handle = ze_module_handle_t;
  static constexpr const char* kind = "program";

  std::shared_ptr<Context> context;
  std::shared_ptr<Device> device;
  std::vector<std::string> kernel_names;
  std::set<std::string> imports;
  std::set<std::string> exports;
  Built built;  ///< Has no executable if there are imports.
  std::vector<std::shared_ptr<Block>> variables;

  const Built& linked() const {
    require(built.executable != nullptr, ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
    return built;
  }
};

}  // namespace capstan::sim::level_zero
