#include "backends/opencl/dialect.hpp"

#include "backends/opencl/device_info.hpp"

namespace capstan::backend::opencl {

spirv::Dialect read_dialect(cl_device_id device, const DeviceInfo& info) {
  using spirv::Dialect;
  const auto has = [&](std::string_view extension) { return has_extension(info.capabilities, extension); };
  const auto number = [&](cl_device_info name) {
    return api.clGetDeviceInfo.find<cl_uint>(device, name).value_or(0);
  };
  const bool is_opencl_2 = opencl_version(device) < Version{3, 0};

  Dialect dialect{.standard = is_opencl_2 ? "CL2.0" : "CL3.0",
                  .one_address_space = info.properties.type == DeviceType::cpu,
                  .cycle_counter = info.properties.type == DeviceType::cpu,
                  .half = info.capabilities.fp16,
                  .doubles = info.capabilities.fp64,
                  .long_atomics = info.capabilities.int64_atomics,
                  .device_atomics = info.capabilities.atomics.scope != MemoryScope::work_group,
                  .max_work_group_size = info.properties.max_work_group_size,
                  .max_constant_bytes = info.properties.constant_memory_bytes};
  if (is_opencl_2 || number(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) != CL_FALSE) {
    dialect.generic_pointers = Dialect::GenericPointers::native;
  } else if (dialect.one_address_space) {
    dialect.generic_pointers = Dialect::GenericPointers::flat;
  }
  // The sub-groups of a driver whose SPIR-V is not trusted are not trusted either.
  if (info.properties.max_sub_groups != 0 && !info.quirks.translated_spirv) {
    dialect.sub_groups = Dialect::SubGroups::native;
    dialect.sub_group_shuffle = has("cl_khr_subgroup_shuffle");
    dialect.sub_group_ballot = has("cl_khr_subgroup_ballot");
    if (has("cl_intel_required_subgroup_size")) dialect.sub_group_sizes = info.properties.sub_group_sizes;
  }
  dialect.images = info.properties.images.has_value();
  dialect.read_write_images = dialect.images && info.properties.images->read_write_arguments != 0;
  dialect.writes_3d_images = is_opencl_2 || has("cl_khr_3d_image_writes");

  // NVIDIA's compiler takes much more than its devices report.
  if (is_nvidia(info) && number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 6) {
    dialect.standard = "CL2.0";
    dialect.generic_pointers = Dialect::GenericPointers::native;
    dialect.sub_groups = Dialect::SubGroups::warps;
    dialect.ptx = dialect.half = dialect.long_atomics = dialect.device_atomics = true;
    dialect.compute_capability =
        10 * number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  return dialect;
}

}  // namespace capstan::backend::opencl
