#include "libsycl.hpp"

#include "log.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <string_view>

namespace capstan::ur {
namespace {

/// Empty if it is not loaded. The text lasts as long as the library.
std::string_view libsycl_path() noexcept {
  std::string_view found;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
        const std::string_view path = library->dlpi_name;
        const std::string_view name = path.substr(path.rfind('/') + 1);
        if (!name.starts_with("libsycl.so") && !name.starts_with("libsycl-preview.so")) return 0;
        *static_cast<std::string_view*>(result) = path;
        return 1;
      },
      &found);
  return found;
}

}  // namespace

bool is_libsycl_loaded() noexcept {
  static const bool is_loaded = !libsycl_path().empty();
  return is_loaded;
}

void load_opencl_symbols_for_libsycl() {
  const std::string_view libsycl = libsycl_path();
  if (libsycl.empty()) return;
  const std::string adapter =
      std::string{libsycl.substr(0, libsycl.rfind('/') + 1)} + "libur_adapter_opencl.so.0";
  if (dlopen(adapter.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr)
    log(UR_LOGGER_LEVEL_WARN, ("SYCL's OpenCL interop will not work without " + adapter).c_str());
}

}  // namespace capstan::ur
