// What HIP can ask about a kernel.
#include "device.hpp"
#include "entry.hpp"
#include "function.hpp"

#include <algorithm>

namespace capstan::hip {
namespace {

template <class Handle>
const Function& current_function(Handle kernel) {
  return function_of(kernel, current_device());
}

constexpr std::size_t warp_size = 32;

bool knows_multiprocessors() { return current_device().handle().properties().compute_unit.has_value(); }

std::size_t left_for_dynamic_shared(const Function& function, std::size_t limit) {
  return limit - std::min<std::size_t>(limit, function.kernel().properties().local_memory_bytes);
}

std::size_t most_dynamic_shared(const Function& function) {
  return left_for_dynamic_shared(function, current_device().limits().shared_bytes);
}

std::size_t bound_on_threads(const Function& function) {
  return std::min<std::size_t>(function.max_threads(), current_device().limits().threads);
}

/// The largest block that is sure to launch.
std::size_t most_threads(const Function& function) {
  std::size_t threads = bound_on_threads(function);
  if (!knows_multiprocessors()) return std::min(threads, function.kernel().properties().max_work_group_size);
  while (threads != 0 && function.active_blocks(threads, 0) == 0)
    threads = (threads - 1) / warp_size * warp_size;
  return threads;
}

/// Where the multiprocessors are not known, nothing promises more than one.
std::size_t active_blocks(const Function& function, std::size_t threads, std::size_t shared_bytes) {
  if (knows_multiprocessors()) return function.active_blocks(threads, shared_bytes);
  const bool may_take_more = function.kernel().properties().may_take_larger_groups;
  const std::size_t most = may_take_more ? bound_on_threads(function) : most_threads(function);
  return threads <= most && shared_bytes <= most_dynamic_shared(function) ? 1 : 0;
}

hipFuncAttributes attributes_of(const Function& function) {
  const KernelProperties& kernel = function.kernel().properties();
  hipFuncAttributes all{};
  all.maxThreadsPerBlock = static_cast<int>(most_threads(function));
  all.sharedSizeBytes = kernel.local_memory_bytes;
  all.localSizeBytes = function.private_bytes();
  all.maxDynamicSharedSizeBytes = function.declared_dynamic_shared().value_or(static_cast<int>(
      left_for_dynamic_shared(function, current_device().handle().properties().local_memory_bytes)));
  if (knows_multiprocessors()) all.numRegs = static_cast<int>(function.registers());
  return all;
}

int attribute_of(const hipFuncAttributes& all, hipFunction_attribute attribute) {
  // clang-format off
  switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all.maxThreadsPerBlock;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_cast<int>(all.sharedSizeBytes);
    case HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return static_cast<int>(all.constSizeBytes);
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(all.localSizeBytes);
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: return all.numRegs;
    case HIP_FUNC_ATTRIBUTE_PTX_VERSION: return all.ptxVersion;
    case HIP_FUNC_ATTRIBUTE_BINARY_VERSION: return all.binaryVersion;
    case HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA: return all.cacheModeCA;
    case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all.maxDynamicSharedSizeBytes;
    case HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return all.preferredShmemCarveout;
    case HIP_FUNC_ATTRIBUTE_MAX: break;
  }
  // clang-format on
  fail(hipErrorInvalidValue, "there is no such attribute");
}

void count_active_blocks(int* blocks, const Function& function, int block_size, std::size_t shared_bytes) {
  require(block_size > 0, hipErrorInvalidValue, "the block is empty");
  required(blocks, "the place for the count") =
      static_cast<int>(active_blocks(function, static_cast<std::size_t>(block_size), shared_bytes));
}

/// The largest block of those that keep the most threads active, and a grid of them that fills the device.
void suggest_sizes(int* grid_size, int* block_size, const Function& function, std::size_t shared_bytes,
                   int limit) {
  int& grid = required(grid_size, "the place for the grid's size");
  int& block = required(block_size, "the place for the block's size");
  require(limit >= 0, hipErrorInvalidValue, "the limit is negative");
  std::size_t threads = most_threads(function);
  if (limit != 0) threads = std::min(threads, static_cast<std::size_t>(limit));
  std::size_t best_threads = 0;
  std::size_t best_blocks = 0;
  for (; threads != 0; threads = (threads - 1) / warp_size * warp_size) {
    const std::size_t blocks = active_blocks(function, threads, shared_bytes);
    if (blocks * threads <= best_blocks * best_threads) continue;
    best_threads = threads;
    best_blocks = blocks;
  }
  block = static_cast<int>(best_threads);
  grid = static_cast<int>(best_blocks * current_device().handle().properties().compute_units);
}

}  // namespace

CAPSTAN_HIP_BEGIN_API

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* kernel) {
  return entry(__func__, [&] {
    required(attributes, "the place for the attributes") = attributes_of(current_function(kernel));
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return entry(__func__, [&] {
    required(value, "the place for the value") =
        attribute_of(attributes_of(current_function(function)), attribute);
  });
}

hipError_t hipFuncSetAttribute(const void* kernel, hipFuncAttribute attribute, int value) {
  return entry(__func__, [&] {
    const Function& function = current_function(kernel);
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0 && static_cast<std::size_t>(value) <= most_dynamic_shared(function),
              hipErrorInvalidValue, "a block cannot have that much shared memory");
      function.declare_dynamic_shared(value);
    } else {
      require(attribute == hipFuncAttributePreferredSharedMemoryCarveout, hipErrorInvalidValue,
              "there is no such attribute");
      require(value >= -1 && value <= 100, hipErrorInvalidValue, "the carve-out is a percentage, or -1");
    }
  });
}

hipError_t hipFuncSetCacheConfig(const void* kernel, hipFuncCache_t preference) {
  return entry(__func__, [&] {
    static_cast<void>(current_function(kernel));
    require(static_cast<unsigned>(preference) <= hipFuncCachePreferEqual, hipErrorInvalidValue,
            "there is no such preference");
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int block_size,
                                                        size_t shared_bytes) {
  return entry(__func__,
               [&] { count_active_blocks(blocks, current_function(kernel), block_size, shared_bytes); });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                              int block_size, size_t shared_bytes) {
  return entry(__func__,
               [&] { count_active_blocks(blocks, current_function(function), block_size, shared_bytes); });
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, const void* kernel,
                                             size_t shared_bytes, int block_size_limit) {
  return entry(__func__, [&] {
    suggest_sizes(grid_size, block_size, current_function(kernel), shared_bytes, block_size_limit);
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, hipFunction_t function,
                                                   size_t shared_bytes, int block_size_limit) {
  return entry(__func__, [&] {
    suggest_sizes(grid_size, block_size, current_function(function), shared_bytes, block_size_limit);
  });
}

CAPSTAN_HIP_END_API

}  // namespace capstan::hip
