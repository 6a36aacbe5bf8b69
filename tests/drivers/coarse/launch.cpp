#include "drivers/coarse/entry.hpp"
#include "drivers/coarse/kernel.hpp"

#include <limits>

namespace capstan::sim::coarse {
namespace {

using Allocations = std::vector<std::shared_ptr<Allocation>>;

/// The driver's choice when the client makes none. The devices have only uniform groups.
Size3 choose_group(const Size3& global) {
  std::size_t width = 8 * warp_size;
  while (global[0] % width != 0) --width;
  return {width, 1, 1};
}

/// NVIDIA's driver keeps some bytes for itself, and has a limit only for a kernel with local arguments.
void check_local_memory(const Kernel& kernel) {
  static const bool is_padded = read_switch("CAPSTAN_SIM_LOCAL_ARGUMENTS", "exact", "padded");
  const std::uint64_t bytes = kernel.local_bytes();
  if (is_padded && bytes == kernel.signature.local_bytes) return;
  require(bytes <= local_memory_bytes - (is_padded ? 16 : 0), CL_OUT_OF_RESOURCES);
}

void set_range(LaunchRequest& request, const Size3& required, const std::size_t* offset,
               const std::size_t* global, const std::size_t* local) {
  require(request.dimensions >= 1 && request.dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  for (std::size_t i = 0; i < request.dimensions; ++i) {
    request.global[i] = global != nullptr ? global[i] : 0;
    if (offset != nullptr) request.offset[i] = offset[i];
    if (local != nullptr) request.local[i] = local[i];
    require(request.offset[i] <= std::numeric_limits<std::size_t>::max() - request.global[i],
            CL_INVALID_GLOBAL_OFFSET);
  }
  const bool constrained = required[0] != 0;
  if (local == nullptr) request.local = constrained ? required : choose_group(request.global);
  require(!constrained || request.local == required, CL_INVALID_WORK_GROUP_SIZE);
  for (std::size_t i = 0; i < 3; ++i) {
    require(request.local[i] <= max_group_extents[i], CL_INVALID_WORK_ITEM_SIZE);
    require(request.local[i] > 0 && request.global[i] % request.local[i] == 0, CL_INVALID_WORK_GROUP_SIZE);
  }
  require(request.local[0] * request.local[1] * request.local[2] <= max_group_size,
          CL_INVALID_WORK_GROUP_SIZE);
}

/// The allocations that a launch passes or declares, and its variables. Every argument has been set.
Allocations reachable(const Kernel& kernel, const Variables* variables) {
  Allocations allocations;
  const auto add = [&](const void* pointer, const char* role, std::size_t index) {
    try {
      allocations.push_back(driver().memory().find(pointer, 0, kernel.program->context->handle()));
    } catch (const Violation& violation) {
      throw Violation("{} {} of '{}': {}", role, index, kernel.signature.name, violation.what())
          .returning(CL_INVALID_KERNEL_ARGS);
    }
  };
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const void* pointer = kernel.arguments[i]->pointer;
    const bool is_unknown = driver().memory().is_unknown(pointer);
    require(!is_unknown || pointer == nullptr || driver().takes_foreign_pointers, CL_INVALID_KERNEL_ARGS);
    if (!is_unknown) add(pointer, "argument", i);
  }
  for (std::size_t i = 0; i < kernel.declared.size(); ++i) add(kernel.declared[i], "declared pointer", i);
  for (std::size_t i = 0; variables != nullptr && i < variables->pointers().size(); ++i)
    add(variables->pointers()[i], "variable", i);
  return allocations;
}

/// Checks that the launch's images and samplers still exist, and opens the images' pages to it.
std::vector<std::shared_ptr<const Pixels>> use_objects(const Kernel& kernel, LaunchRequest& request) {
  std::vector<std::shared_ptr<const Pixels>> images;
  for (const auto& [index, handle] : kernel.objects) {
    if (kernel.signature.parameters[index].kind == ArgumentKind::sampler) {
      lookup<Sampler>(static_cast<cl_sampler>(handle));
    } else {
      request.accessible.push_back(
          images.emplace_back(lookup<Image>(static_cast<cl_mem>(handle))->pixels)->pages());
    }
  }
  return images;
}

void run_kernel(const Executable& executable, LaunchRequest request, const Allocations& allocations,
                const void* context) {
  if (std::ranges::count(request.global, 0U) > 0) return;
  for (const auto& allocation : driver().memory().coherent(context))
    request.accessible.push_back(allocation->pages());
  for (const auto& allocation : allocations) request.accessible.push_back(allocation->pages());
  const std::string name = request.kernel;
  LaunchReply reply;
  {
    const Unlocked unlocked(driver().mutex());
    reply = driver().device_pool().launch(executable, std::move(request));
  }
  if (reply.outcome == LaunchReply::Outcome::faulted) {
    throw Violation("'{}' faulted at {}", name, driver().memory().explain_fault(reply.fault_address));
  }
  if (reply.outcome != LaunchReply::Outcome::done)
    throw Violation("'{}' brought down the device process", name);
}

void enqueue_kernel(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_uint dimensions,
                    const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                    cl_uint wait_count, const cl_event* wait_list, cl_event* event_out) {
  const auto queue = lookup<Queue>(queue_handle);
  const auto kernel = lookup<Kernel>(kernel_handle);
  kernel->check_not_being_set("clEnqueueNDRangeKernel");
  require(kernel->program->context == queue->context, CL_INVALID_CONTEXT);
  const auto executable = kernel->program->executable_for(queue->device);
  require(executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);

  LaunchRequest request;
  request.kernel = kernel->signature.name;
  request.dimensions = dimensions;
  set_range(request, kernel->signature.required_group_size, offset, global, local);
  for (const auto& argument : kernel->arguments) {
    require(argument.has_value(), CL_INVALID_KERNEL_ARGS);
    request.arguments.push_back(*argument);
  }
  check_local_memory(*kernel);

  const auto images = use_objects(*kernel, request);
  const auto variables = kernel->program->builds[queue->device].variables;
  enqueue(queue, CL_COMMAND_NDRANGE_KERNEL, {wait_count, wait_list, event_out},
          [executable, variables, images, pin = kernel->pin, request = std::move(request),
           context = queue->context->handle(), allocations = reachable(*kernel, variables.get())] {
            run_kernel(*executable, request, allocations, context);
          });
}

/// With CAPSTAN_SIM_LAUNCHES=skip.
template <class... Parameters>
cl_int skip_setting(Parameters... /*parameters*/) {
  return CL_SUCCESS;
}

/// With CAPSTAN_SIM_LAUNCHES=skip. A launch that has events keeps its place in the queue.
cl_int skip_launch(cl_command_queue queue, cl_kernel /*kernel*/, cl_uint /*dimensions*/,
                   const std::size_t* /*offset*/, const std::size_t* /*global*/, const std::size_t* /*local*/,
                   cl_uint wait_count, const cl_event* wait_list, cl_event* event_out) {
  if (wait_count == 0 && event_out == nullptr) return CL_SUCCESS;
  return run_call("clEnqueueNDRangeKernel", [&] {
    enqueue(lookup<Queue>(queue), CL_COMMAND_NDRANGE_KERNEL, {wait_count, wait_list, event_out}, [] {});
  });
}

}  // namespace

void add_launch_calls(cl_icd_dispatch& table) {
  CAPSTAN_SIM_ENTRY(table, clEnqueueNDRangeKernel, enqueue_kernel);
  if (read_switch("CAPSTAN_SIM_LAUNCHES", "run", "skip")) {
    table.clSetKernelArg = skip_setting;
    table.clSetKernelArgSVMPointer = skip_setting;
    table.clEnqueueNDRangeKernel = skip_launch;
  }
}

}  // namespace capstan::sim::coarse
