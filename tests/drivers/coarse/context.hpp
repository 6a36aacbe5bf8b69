#pragma once

#include "drivers/coarse/platform.hpp"

#include <functional>
#include <vector>

namespace capstan::sim::coarse {

struct Context : Object {
  using Handle = cl_context;
  static constexpr const char* kind = "context";
  static constexpr cl_int invalid = CL_INVALID_CONTEXT;

  ~Context() override;

  bool has_svm() const { return devices.front()->platform->has_svm(); }
  bool lost() const;
  void require_working() const { require(!lost(), CL_OUT_OF_RESOURCES); }

  Devices devices;
  std::vector<cl_context_properties> properties;
  std::uint64_t generation = 0;
  std::vector<std::function<void()>> destructor_callbacks;  ///< In the order in which they run.
};

}  // namespace capstan::sim::coarse
