#pragma once

#include "drivers/common/protocol.hpp"
#include "drivers/level_zero/context.hpp"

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
  std::shared_ptr<const Executable> executable;  ///< Null if it has imports.

  const Executable& linked() const {
    require(executable != nullptr, ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
    return *executable;
  }
};

}  // namespace capstan::sim::level_zero
