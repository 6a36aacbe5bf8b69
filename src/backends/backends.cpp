#include "backends/opencl/discovery.hpp"
#include "backends/seam.hpp"

#include <array>

namespace capstan::backend {

std::span<const BackendEntry> backends() {
  static constexpr std::array list{
      BackendEntry{Backend::opencl, &opencl::discover},
  };
  return list;
}

}  // namespace capstan::backend
