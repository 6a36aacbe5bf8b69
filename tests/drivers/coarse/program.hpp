#pragma once

#include "drivers/coarse/context.hpp"
#include "drivers/common/build.hpp"
#include "drivers/common/spirv_module.hpp"

#include <map>
#include <optional>
#include <string>

namespace capstan::sim::coarse {

/// The memory of a built program's variables. Each device has its own.
class Variables {
 public:
  explicit Variables(std::shared_ptr<Context> context) : context_(std::move(context)) {}
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables();

  void* allocate(std::size_t size, std::size_t alignment);
  const std::vector<void*>& pointers() const { return pointers_; }

 private:
  std::shared_ptr<Context> context_;
  std::vector<void*> pointers_;
};

struct Program : Object {
  using Handle = cl_program;
  static constexpr const char* kind = "program";
  static constexpr cl_int invalid = CL_INVALID_PROGRAM;

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::optional<Binary> binary;  ///< A program from binaries has it before its build.
    std::shared_ptr<const Executable> executable;
    std::shared_ptr<const Variables> variables;
    std::size_t variable_bytes = 0;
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
  bool linked = false;  ///< It was made by clLinkProgram.
  std::size_t kernel_objects = 0;
};

}  // namespace capstan::sim::coarse
