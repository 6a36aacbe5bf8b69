#include "backends/seam.hpp"

#ifdef CAPSTAN_WITH_LEVEL_ZERO
#include "backends/level_zero/discovery.hpp"
#endif
#ifdef CAPSTAN_WITH_OPENCL
#include "backends/opencl/discovery.hpp"
#endif

#include <array>

namespace capstan::backend {
namespace {

template <Backend backend>
Discovery absent() {
  constexpr const char* reason =
      "Capstan was built without it; switch it on, install its headers and build again";
  return {{}, {{backend, {}, "the backend", reason}}};
}

}  // namespace

std::span<const BackendEntry> backends() {
  static constexpr std::array list{
#ifdef CAPSTAN_WITH_LEVEL_ZERO
      BackendEntry{Backend::level_zero, &level_zero::discover},
#else
      BackendEntry{Backend::level_zero, &absent<Backend::level_zero>},
#endif
#ifdef CAPSTAN_WITH_OPENCL
      BackendEntry{Backend::opencl, &opencl::discover, &opencl::import_device, &opencl::devices_of},
#else
      BackendEntry{Backend::opencl, &absent<Backend::opencl>},
#endif
  };
  return list;
}

}  // namespace capstan::backend
