#include "raw/cuda/runtime.hpp"

#include "harness/case.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace capstan::bench::raw::cuda {
namespace {

Runtime load_from(const std::string& path) {
  // Never closed: the runtime starts threads and registers exit handlers.
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error{dlerror()};  // NOLINT(concurrency-mt-unsafe): per thread.
  const auto load = [&]<class Function>(Function& entry, const char* name) {
    entry = reinterpret_cast<Function>(dlsym(library, name));
    if (entry == nullptr) throw std::runtime_error{fmt::format("{} lacks {}", path, name)};
  };
  Runtime runtime{};
  load(runtime.error_string, "cudaGetErrorString");
  load(runtime.set_device, "cudaSetDevice");
  load(runtime.get_default_pool, "cudaDeviceGetDefaultMemPool");
  load(runtime.set_pool_attribute, "cudaMemPoolSetAttribute");
  load(runtime.get_pool_attribute, "cudaMemPoolGetAttribute");
  load(runtime.create_stream, "cudaStreamCreateWithFlags");
  load(runtime.destroy_stream, "cudaStreamDestroy");
  load(runtime.synchronize, "cudaStreamSynchronize");
  load(runtime.malloc_async, "cudaMallocAsync");
  load(runtime.free_async, "cudaFreeAsync");
  // A runtime that is newer than the driver loads, and fails here.
  runtime.check((path + ": cudaSetDevice").c_str(), runtime.set_device(first_device));
  return runtime;
}

}  // namespace

void Runtime::fail(const char* call, Status status) const {
  throw std::runtime_error{fmt::format("{} returned {} ({})", call, status, error_string(status))};
}

Runtime load_runtime() {
  std::vector<std::string> reasons;
  for (const char* folder : {"", "/usr/local/cuda/lib64/"}) {
    for (const char* version : {"", ".13", ".12"}) {
      try {
        return load_from(fmt::format("{}libcudart.so{}", folder, version));
      } catch (const std::runtime_error& error) {
        reasons.emplace_back(error.what());
      }
    }
  }
  throw Unavailable{fmt::format("there is no usable CUDA runtime ({})", fmt::join(reasons, "; "))};
}

}  // namespace capstan::bench::raw::cuda
