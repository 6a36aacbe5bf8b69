#include "backends/opencl/discovery.hpp"
#include "backends/seam.hpp"

#ifdef CAPSTAN_WITH_LEVEL_ZERO
#include "backends/level_zero/discovery.hpp"
#endif

#include <array>

namespace capstan::backend {
namespace {

template <Backend backend>
Discovery absent() {
  return {
      {},
      {{backend, {}, "the backend", "Capstan was built without it; install its headers and build again"}}};
}

}  // namespace

std::span<const BackendEntry> backends() {
  static constexpr std::array list{
#ifdef CAPSTAN_WITH_LEVEL_ZERO
      BackendEntry{Backend::level_zero, &level_zero::discover},
#else
      BackendEntry{Backend::level_zero, &absent<Backend::level_zero>},
#endif
      BackendEntry{Backend::opencl, &opencl::discover, &opencl::import_device, &opencl::devices_of},
  };
  return list;
}

}  // namespace capstan::backend
