// What the constructors and destructors that clang adds to a program call. None of it touches a driver.
#include "registry.hpp"

#include <cstdint>

namespace capstan::hip {
namespace {

struct FatBinaryWrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const void* fat_binary;
};

}  // namespace

CAPSTAN_HIP_BEGIN_API

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the compiler chose these names.
hipModule_t __hipRegisterFatBinary(const void* wrapper) {
  const void* fat_binary = static_cast<const FatBinaryWrapper*>(wrapper)->fat_binary;
  return registry::add_module({std::make_shared<Module>(fat_binary), nullptr});
}

void __hipUnregisterFatBinary(hipModule_t module) { registry::remove_module(module); }

int __hipRegisterFunction(hipModule_t module, const void* stub, char* /*device_function*/, const char* name,
                          int /*thread_limit*/, void* /*thread*/, void* /*block*/, void* /*block_size*/,
                          void* /*grid_size*/, int* /*warp_size*/) {
  registry::add_stub(module, stub, name);
  return 0;
}

void __hipRegisterVar(hipModule_t module, void* shadow, char* /*host_name*/, const char* name,
                      int /*is_extern*/, size_t /*size*/, int /*is_constant*/, int /*is_global*/) {
  registry::add_shadow(module, shadow, name);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

CAPSTAN_HIP_END_API

}  // namespace capstan::hip
