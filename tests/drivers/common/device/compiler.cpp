#include "drivers/common/device/compiler.hpp"

#include "drivers/common/posix.hpp"

#include <unistd.h>

#include <map>
#include <sstream>
#include <stdexcept>

namespace capstan::sim::device {
namespace {

/// PoCL 3.1 takes no SPIR-V, but it does take the bitcode that SPIR-V translates to.
std::string to_bitcode(const std::string& spirv) {
  const File input = File::in_memory(spirv);
  const File output = File::in_memory();
  const File log = File::in_memory();
  if (!join(
          spawn({"llvm-spirv-15", "-r", "--spirv-target-env=CL1.2", "/dev/stdin", "-o", "-"},
                {{input.get(), STDIN_FILENO}, {output.get(), STDOUT_FILENO}, {log.get(), STDERR_FILENO}}))) {
    throw std::runtime_error("the SPIR-V is not valid: " + log.contents());
  }
  return output.contents();
}

/// The size of a built-in scalar or vector type, or 0 for any other name.
std::size_t builtin_size(const std::string& type) {
  static const auto sizes = [] {
    const std::map<std::string, std::size_t> scalars = {
        {"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
        {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
    auto all = scalars;
    for (const auto& [name, size] : scalars) {
      for (const std::size_t lanes : {2U, 4U, 8U, 16U}) all[name + std::to_string(lanes)] = size * lanes;
      all[name + "3"] = size * 4;
    }
    return all;
  }();
  const auto found = sizes.find(type);
  return found == sizes.end() ? 0 : found->second;
}

Parameter describe_parameter(cl_kernel kernel, cl_uint index) {
  const auto about = [&](cl_kernel_arg_info name, auto... output) {
    return clGetKernelArgInfo(kernel, index, name, output...);
  };
  Parameter parameter;
  parameter.name = query_text(about, cl_kernel_arg_info{CL_KERNEL_ARG_NAME});
  parameter.type_name = query_text(about, cl_kernel_arg_info{CL_KERNEL_ARG_TYPE_NAME});
  parameter.type_qualifiers =
      query<cl_kernel_arg_type_qualifier>(about, cl_kernel_arg_info{CL_KERNEL_ARG_TYPE_QUALIFIER});
  switch (
      query<cl_kernel_arg_address_qualifier>(about, cl_kernel_arg_info{CL_KERNEL_ARG_ADDRESS_QUALIFIER})) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
      parameter.kind = ArgumentKind::global;
      break;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
      parameter.kind = ArgumentKind::constant;
      break;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
      parameter.kind = ArgumentKind::local;
      break;
    default:
      parameter.size = builtin_size(parameter.type_name);
  }
  return parameter;
}

KernelSignature describe_kernel(const Pocl& pocl, cl_program program, const std::string& name) {
  const auto kernel = Pocl::kernel(program, name);
  const auto about_groups = [&](cl_kernel_work_group_info what, auto... output) {
    return clGetKernelWorkGroupInfo(kernel.get(), pocl.device(), what, output...);
  };
  KernelSignature signature;
  signature.name = name;
  signature.attributes = query_text(clGetKernelInfo, kernel.get(), cl_kernel_info{CL_KERNEL_ATTRIBUTES});
  signature.required_group_size =
      query<Size3>(about_groups, cl_kernel_work_group_info{CL_KERNEL_COMPILE_WORK_GROUP_SIZE});
  signature.local_bytes = query<cl_ulong>(about_groups, cl_kernel_work_group_info{CL_KERNEL_LOCAL_MEM_SIZE});
  const auto count = query<cl_uint>(clGetKernelInfo, kernel.get(), cl_kernel_info{CL_KERNEL_NUM_ARGS});
  for (cl_uint index = 0; index < count; ++index) {
    signature.parameters.push_back(describe_parameter(kernel.get(), index));
  }
  return signature;
}

Executable describe_program(const Pocl& pocl, cl_program program) {
  Executable executable;
  std::istringstream names(query_text(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_KERNEL_NAMES}));
  for (std::string name; std::getline(names, name, ';');) {
    executable.kernels.push_back(describe_kernel(pocl, program, name));
  }
  executable.binary.resize(
      query<std::size_t>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_BINARY_SIZES}));
  char* bytes = executable.binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr),
        "clGetProgramInfo");
  executable.hash = std::hash<std::string>()(executable.binary);
  return executable;
}

/// PoCL does not know the sizes of structs and typedefs. So this builds the source again with an empty
/// kernel for each, whose required group size, which can be queried, is the size of the type.
void measure_user_types(const Pocl& pocl, const BuildRequest& request, Executable& executable) {
  const auto probe_name = [](std::size_t index) { return "capstan_sim_sizeof_" + std::to_string(index); };
  std::vector<Parameter*> unknown;
  std::string source = request.code + "\n";
  for (KernelSignature& kernel : executable.kernels) {
    for (Parameter& parameter : kernel.parameters) {
      if (parameter.kind != ArgumentKind::value || parameter.size != 0) continue;
      source += "\n__attribute__((reqd_work_group_size(sizeof(" + parameter.type_name +
                "), 1, 1))) __kernel void " + probe_name(unknown.size()) + "(void) {}";
      unknown.push_back(&parameter);
    }
  }
  if (unknown.empty()) return;
  const auto probe = pocl.from_source(source);
  // A type that has no name at file scope cannot be measured; the sizes then stay unknown.
  if (clBuildProgram(probe.get(), 0, nullptr, request.options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    return;
  for (std::size_t index = 0; index < unknown.size(); ++index) {
    unknown[index]->size = describe_kernel(pocl, probe.get(), probe_name(index)).required_group_size[0];
  }
}

}  // namespace

BuildReply build(const Pocl& pocl, const BuildRequest& request) {
  BuildReply reply;
  try {
    const bool spirv = request.language == Language::spirv;
    const auto program = spirv ? pocl.from_binary(to_bitcode(request.code)) : pocl.from_source(request.code);
    const std::string options =
        (spirv ? "-x spir -spir-std=1.2 -cl-kernel-arg-info " : "-cl-kernel-arg-info ") + request.options;
    const cl_int status = clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
    reply.log = query_text(clGetProgramBuildInfo, program.get(), pocl.device(),
                           cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    if (status == CL_INVALID_BUILD_OPTIONS) reply.outcome = BuildReply::Outcome::bad_options;
    if (status != CL_SUCCESS) return reply;
    reply.executable = describe_program(pocl, program.get());
    if (!spirv) measure_user_types(pocl, request, reply.executable);
    reply.outcome = BuildReply::Outcome::built;
  } catch (const std::runtime_error& error) {
    reply.log += error.what();
  }
  return reply;
}

}  // namespace capstan::sim::device
