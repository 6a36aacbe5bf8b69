#pragma once

#include "drivers/coarse/context.hpp"
#include "drivers/common/protocol.hpp"
#include "drivers/common/spirv_module.hpp"

#include <map>
#include <optional>
#include <string>

namespace capstan::sim::coarse {

struct Program : Object {
  using Handle = cl_program;
  static constexpr const char* kind = "program";
  static constexpr cl_int invalid = CL_INVALID_PROGRAM;

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::shared_ptr<const Executable> executable;  ///< A program from binaries has it before its build.
  };

  /// Null unless the program has been built for that device.
  std::shared_ptr<const Executable> executable_for(const std::shared_ptr<Device>& device) const;
  /// The first successful build. Refuses the call if there is none.
  const Build& any_build() const;

  std::shared_ptr<Context> context;
  Devices devices;
  std::optional<std::string> source;
  std::string il;
  std::optional<SpirvModule> specialized_il;
  std::map<std::shared_ptr<Device>, Build> builds;
  std::size_t kernel_objects = 0;
};

}  // namespace capstan::sim::coarse
