#pragma once

#include "backends/opencl/api.hpp"

#include <capstan/kernel.hpp>

#include <optional>
#include <string>
#include <vector>

namespace capstan::backend::opencl {

struct DescribedParameter {
  Parameter parameter;
  std::string
      unchecked_type;  ///< The type of a value whose size is unknown and that the driver takes any size for.
};

/// What the driver tells of a kernel's parameters, if anything. Leaves the kernel's arguments undefined.
std::optional<std::vector<DescribedParameter>> describe_parameters(cl_kernel kernel);

}  // namespace capstan::backend::opencl
