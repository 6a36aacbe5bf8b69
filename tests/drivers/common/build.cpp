#include "drivers/common/build.hpp"

#include "drivers/common/spirv_interface.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace capstan::sim {
namespace {

void check(const SpirvInterface& interface) {
  if (!interface.imports.empty()) throw std::runtime_error(describe_unresolved(interface.imports));
  for (const auto& [name, kernel] : interface.kernels) {
    const std::uint32_t size = kernel.required_sub_group_size;
    if (size == 0 || std::ranges::count(sub_group_sizes, size) > 0) continue;
    throw std::runtime_error(
        fmt::format("'{}' requires sub-groups of {}, which the device lacks", name, size));
  }
}

/// An executor knows less of a kernel than its module does, and may list kernels of its own.
void describe_kernels(Executable& executable, const SpirvInterface& interface) {
  std::erase_if(executable.kernels,
                [&](const auto& kernel) { return !interface.kernels.contains(kernel.name); });
  for (KernelSignature& kernel : executable.kernels) {
    KernelSignature whole = interface.kernels.at(kernel.name);
    whole.local_bytes = kernel.local_bytes;
    whole.sub_group_size =
        whole.required_sub_group_size != 0 ? whole.required_sub_group_size : kernel.sub_group_size;
    kernel = std::move(whole);
  }
}

void build_spirv(Simulator& simulator, Built& built, const VariableAllocator& allocate) {
  const auto modules = modules_of(built.binary);
  const SpirvInterface interface(modules);
  check(interface);
  PlacedModules placed = place_variables(modules, simulator.memory().arena(), allocate);
  const Executor executor = executor_for(modules);
  BuildReply reply;
  {
    const Unlocked unlocked(simulator.mutex());
    reply = simulator.device_pool().build(executor,
                                          {Language::spirv, std::move(placed.code), built.binary.options});
  }
  built.outcome = reply.outcome;
  built.log = std::move(reply.log);
  if (reply.outcome != BuildReply::Outcome::built) return;
  describe_kernels(reply.executable, interface);
  built.executable = std::make_shared<Executable>(std::move(reply.executable));
  built.variables = std::move(placed.variables);
  built.variable_bytes = placed.variable_bytes;
  if (built.variable_bytes == 0) built.binary = {Binary::Type::executable, *built.executable, {}, {}};
}

}  // namespace

std::vector<SpirvModule> modules_of(const Binary& binary) {
  std::vector<SpirvModule> modules;
  for (const std::string& bytes : binary.spirv) {
    if (auto module = SpirvModule::parse(bytes)) modules.push_back(std::move(*module));
  }
  return modules;
}

Built build(Simulator& simulator, Binary binary, const VariableAllocator& allocate) {
  Built built;
  built.binary = std::move(binary);
  built.binary.type = Binary::Type::executable;
  if (built.binary.spirv.empty()) {
    built.outcome = BuildReply::Outcome::built;
    built.executable = std::make_shared<Executable>(built.binary.executable);
    return built;
  }
  try {
    build_spirv(simulator, built, allocate);
  } catch (const std::runtime_error& error) {
    built.log = error.what();
  }
  return built;
}

}  // namespace capstan::sim
