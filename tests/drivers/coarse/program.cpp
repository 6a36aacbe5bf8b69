#include "drivers/coarse/program.hpp"

#include "drivers/coarse/entry.hpp"

namespace capstan::sim::coarse {
namespace {

std::shared_ptr<Program> make_program(cl_context context) {
  auto program = std::make_shared<Program>();
  program->context = lookup<Context>(context);
  program->devices = program->context->devices;
  return program;
}

cl_program create_with_source(cl_context context, cl_uint count, const char** strings,
                              const std::size_t* lengths) {
  const auto program = make_program(context);
  require(count > 0 && strings != nullptr, CL_INVALID_VALUE);
  std::string& source = program->source.emplace();
  for (cl_uint i = 0; i < count; ++i) {
    require(strings[i] != nullptr, CL_INVALID_VALUE);
    source.append(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
  }
  return hand_out(program);
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* lengths, const unsigned char** binaries,
                              cl_int* statuses_out) {
  const auto program = make_program(context);
  program->devices = lookup_devices(count, devices);
  require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE);
  bool all_valid = true;
  for (cl_uint i = 0; i < count; ++i) {
    const auto device = lookup_device_in(program->context->devices, devices[i]);
    require(lengths[i] > 0 && binaries[i] != nullptr, CL_INVALID_VALUE);
    const auto binary = Binary::parse({reinterpret_cast<const char*>(binaries[i]), lengths[i]});
    if (statuses_out != nullptr) statuses_out[i] = binary ? CL_SUCCESS : CL_INVALID_BINARY;
    all_valid = all_valid && binary;
    program->builds[device].binary = binary;
  }
  require(all_valid, CL_INVALID_BINARY);
  return hand_out(program);
}

cl_program create_with_il(cl_context context, const void* il, std::size_t length) {
  const auto program = make_program(context);
  require(driver().takes_spirv && program->context->has_svm(), CL_INVALID_OPERATION);
  require(il != nullptr, CL_INVALID_VALUE);
  program->il.assign(static_cast<const char*>(il), length);
  program->specialized_il = SpirvModule::parse(program->il);
  require(program->specialized_il.has_value(), CL_INVALID_VALUE);
  return hand_out(program);
}

void set_specialization_constant(cl_program handle, cl_uint id, std::size_t size, const void* value) {
  auto& il = lookup<Program>(handle)->specialized_il;
  require(driver().takes_spirv, CL_INVALID_OPERATION);
  require(il.has_value(), CL_INVALID_PROGRAM);
  require(il->constant_size(id).has_value(), CL_INVALID_SPEC_ID);
  require(il->constant_size(id) == size && value != nullptr, CL_INVALID_VALUE);
  il->specialize(id, value);
}

std::vector<std::string> binaries_of(Program& program) {
  std::vector<std::string> binaries;
  for (const auto& device : program.devices) {
    const auto& binary = program.builds[device].binary;
    binaries.push_back(binary ? binary->bytes() : "");
  }
  return binaries;
}

Answer describe_program(Program& program, cl_program_info name) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return Answer::of<cl_uint>(program.references());
    case CL_PROGRAM_CONTEXT:
      return Answer::of<cl_context>(lend(program.context));
    case CL_PROGRAM_NUM_DEVICES:
      return Answer::of<cl_uint>(static_cast<cl_uint>(program.devices.size()));
    case CL_PROGRAM_DEVICES:
      return list_devices(program.devices);
    case CL_PROGRAM_SOURCE:
      return Answer::text(program.source.value_or(""));
    case CL_PROGRAM_IL:
      return Answer::bytes(program.il);
    case CL_PROGRAM_NUM_KERNELS:
      return Answer::of<std::size_t>(program.any_build().executable->kernels.size());
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return Answer::of<cl_bool>(CL_FALSE);
    case CL_PROGRAM_BINARY_SIZES: {
      std::vector<std::size_t> sizes;
      for (const std::string& binary : binaries_of(program)) sizes.push_back(binary.size());
      return Answer::list(sizes);
    }
    case CL_PROGRAM_KERNEL_NAMES: {
      std::string names;
      for (const KernelSignature& kernel : program.any_build().executable->kernels) {
        names.append(names.empty() ? "" : ";").append(kernel.name);
      }
      return Answer::text(names);
    }
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

void program_info(cl_program handle, cl_program_info name, std::size_t capacity, void* value_out,
                  std::size_t* size_out) {
  const auto program = lookup<Program>(handle);
  if (name != CL_PROGRAM_BINARIES)
    return describe_program(*program, name).deliver(capacity, value_out, size_out);

  // This query alone reads its output parameter: an array with the client's buffer for each device.
  const std::size_t size = program->devices.size() * sizeof(char*);
  if (size_out != nullptr) *size_out = size;
  if (value_out == nullptr) return;
  require(capacity >= size, CL_INVALID_VALUE);
  auto* const* buffers = static_cast<char* const*>(value_out);
  for (const std::string& binary : binaries_of(*program)) {
    if (char* buffer = *buffers++) binary.copy(buffer, binary.size());
  }
}

cl_program_binary_type binary_type(const std::optional<Binary>& binary) {
  if (!binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (binary->type == Binary::Type::object) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  return binary->type == Binary::Type::library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                               : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

Answer build_info(cl_program handle, cl_device_id device, cl_program_build_info name) {
  const auto program = lookup<Program>(handle);
  const Program::Build& build = program->builds[lookup_device_in(program->devices, device)];
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return Answer::of<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return Answer::text(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return Answer::text(build.log);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return Answer::of<std::size_t>(build.variable_bytes);
    case CL_PROGRAM_BINARY_TYPE:
      return Answer::of<cl_program_binary_type>(binary_type(build.binary));
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

}  // namespace

Variables::~Variables() {
  for (void* pointer : pointers_) driver().free_memory(pointer, context_->handle(), true);
}

void* Variables::allocate(std::size_t size, std::size_t alignment) {
  void* pointer = driver().memory().allocate(size, alignment, context_->handle());
  if (pointer != nullptr) pointers_.push_back(pointer);
  return pointer;
}

std::shared_ptr<const Executable> Program::executable_for(const std::shared_ptr<Device>& device) const {
  const auto found = builds.find(device);
  return found != builds.end() && found->second.status == CL_BUILD_SUCCESS ? found->second.executable
                                                                           : nullptr;
}

const Program::Build& Program::any_build() const {
  for (const auto& device : devices) {
    if (executable_for(device)) return builds.at(device);
  }
  throw Refusal{CL_INVALID_PROGRAM_EXECUTABLE};
}

void add_program_calls(cl_icd_dispatch& table) {
  CAPSTAN_SIM_ENTRY(table, clCreateProgramWithSource, create_with_source);
  CAPSTAN_SIM_ENTRY(table, clCreateProgramWithBinary, create_with_binary);
  CAPSTAN_SIM_ENTRY(table, clCreateProgramWithIL, create_with_il);
  CAPSTAN_SIM_ENTRY(table, clSetProgramSpecializationConstant, set_specialization_constant);
  CAPSTAN_SIM_ENTRY(table, clRetainProgram, retain<Program>);
  CAPSTAN_SIM_ENTRY(table, clReleaseProgram, release<Program>);
  CAPSTAN_SIM_ENTRY(table, clGetProgramInfo, program_info);
  CAPSTAN_SIM_ENTRY(table, clGetProgramBuildInfo, build_info);
}

}  // namespace capstan::sim::coarse
