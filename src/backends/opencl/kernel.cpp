#include "backends/opencl/kernel.hpp"

#include "backends/opencl/device_info.hpp"

#include <algorithm>
#include <array>

namespace capstan::backend::opencl {
namespace {

void read_sub_groups(cl_kernel kernel, const Device& device, KernelProperties& found) {
  const auto ask = [&](cl_kernel_sub_group_info name, const std::size_t* local = nullptr) {
    const std::size_t input_bytes = local != nullptr ? sizeof(*local) : 0;
    return static_cast<std::uint32_t>(
        api.clGetKernelSubGroupInfo.find<std::size_t>(kernel, device.id(), name, input_bytes, local)
            .value_or(0));
  };
  const std::size_t widest =
      std::min(found.max_work_group_size, device.info().properties.max_work_group_extent[0]);
  found.max_sub_group_size = ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, &widest);
  found.max_sub_groups = ask(CL_KERNEL_MAX_NUM_SUB_GROUPS);
  found.required_sub_groups = ask(CL_KERNEL_COMPILE_NUM_SUB_GROUPS);
  if (has_extension(device.info().capabilities, "cl_intel_required_subgroup_size"))
    found.required_sub_group_size = ask(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL);
}

}  // namespace

KernelProperties Kernel::properties() {
  const auto get = [&]<class T>(cl_kernel_work_group_info name, T& value) {
    value = api.clGetKernelWorkGroupInfo.get<T>(handle(), device_.id(), name);
  };
  KernelProperties found;
  found.parameter_count = api.clGetKernelInfo.get<cl_uint>(handle(), cl_kernel_info{CL_KERNEL_NUM_ARGS});
  get(CL_KERNEL_WORK_GROUP_SIZE, found.max_work_group_size);
  found.may_take_larger_groups = is_nvidia(device_.info());
  get(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, found.preferred_work_group_multiple);
  get(CL_KERNEL_LOCAL_MEM_SIZE, found.local_memory_bytes);
  get(CL_KERNEL_PRIVATE_MEM_SIZE, found.private_memory_bytes);
  std::array<std::size_t, 3> required{};
  get(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
  if (required[0] != 0) found.required_work_group_size = {required[0], required[1], required[2]};
  found.attributes = api.clGetKernelInfo.get_text(handle(), cl_kernel_info{CL_KERNEL_ATTRIBUTES});
  if (device_.info().properties.max_sub_groups != 0) read_sub_groups(handle(), device_, found);
  return found;
}

void Kernel::set_argument(unsigned index, const Argument& argument) {
  if (argument.kind() != ParameterKind::pointer) {
    api.clSetKernelArg(handle(), index, argument.size(), argument.data());
  } else if (const UsmApi* usm = device_.usm()) {
    usm->clSetKernelArgMemPointerINTEL(handle(), index, argument.data());
  } else if (argument.data() == nullptr) {
    // NVIDIA's clSetKernelArgSVMPointer ignores null. A null buffer is the same value.
    cl_mem none = nullptr;
    api.clSetKernelArg(handle(), index, sizeof(cl_mem), static_cast<const void*>(&none));
  } else {
    api.clSetKernelArgSVMPointer(handle(), index, argument.data());
  }
}

void Kernel::set_reachable(std::span<void* const> bases) {
  if (device_.usm() != nullptr) {
    const cl_bool indirect = bases.empty() ? CL_FALSE : CL_TRUE;
    for (const int kind :
         {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
          CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
      api.clSetKernelExecInfo(handle(), static_cast<cl_kernel_exec_info>(kind), sizeof(indirect), &indirect);
    }
    return;
  }
  if (!device_.info().needs_pointer_lists) return;
  void* const placeholder = context_.placeholder();
  if (bases.empty()) bases = {&placeholder, 1};
  api.clSetKernelExecInfo(handle(), cl_kernel_exec_info{CL_KERNEL_EXEC_INFO_SVM_PTRS}, bases.size_bytes(),
                          static_cast<const void*>(bases.data()));
}

}  // namespace capstan::backend::opencl
