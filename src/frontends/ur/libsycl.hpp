#pragma once

// Where DPC++ 2025.3's runtime departs from ur_api.h.

namespace capstan::ur {

/// Whether libsycl is in the process, and so is taken for the client.
bool is_libsycl_loaded() noexcept;

/// libsycl retains native OpenCL handles through the symbols of the stock OpenCL adapter, which it expects to
/// be loaded. This loads it from libsycl's folder, and never initialises it.
void load_opencl_symbols_for_libsycl();

}  // namespace capstan::ur
