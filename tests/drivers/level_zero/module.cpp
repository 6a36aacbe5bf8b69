#include "drivers/level_zero/module.hpp"

#include "drivers/common/binary.hpp"
#include "drivers/common/spirv_interface.hpp"
#include "drivers/level_zero/entry.hpp"

#include <sstream>

namespace capstan::sim::level_zero {
namespace {

struct BuildLog : Object {
  using Handle = ze_module_build_log_handle_t;
  static constexpr const char* kind = "build log";

  std::string text;
};

/// The client gets a log even from a call that fails, and must destroy it.
void hand_out_log(std::string text, ze_module_build_log_handle_t* out) {
  if (out == nullptr) return;
  const auto log = std::make_shared<BuildLog>();
  log->text = std::move(text);
  hand_out(log, nullptr, out);
}

/// Level Zero's own options only tune the code, so PoCL does without them.
std::string options_for_pocl(const char* flags) {
  std::string options;
  std::istringstream words(flags != nullptr ? flags : "");
  for (std::string word; words >> word;) {
    if (!word.starts_with("-ze-") && word != "-g") options += word + " ";
  }
  return options;
}

ze_result_t specialize(SpirvModule& spirv, const ze_module_constants_t& constants, std::string& log) {
  const auto ids = required(constants.pConstantIds, constants.numConstants);
  const auto values = required(constants.pConstantValues, constants.numConstants);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    require(values[i] != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
    if (!spirv.constant_size(ids[i])) {
      log = fmt::format("the module has no specialization constant {}", ids[i]);
      return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    spirv.specialize(ids[i], values[i]);
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t build_spirv(Module& module, std::string_view input, const ze_module_desc_t& description,
                        std::string& log) {
  auto spirv = SpirvModule::parse(input);
  if (!spirv) {
    log = fmt::format("the input is not SPIR-V 1.0 to 1.{}", SpirvModule::newest_minor_version);
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  }
  if (description.pConstants != nullptr) {
    if (const auto result = specialize(*spirv, *description.pConstants, log); result != ZE_RESULT_SUCCESS)
      return result;
  }
  const SpirvInterface interface(*spirv);
  module.imports = interface.imports;
  module.exports = interface.exports;
  if (!module.imports.empty()) {
    for (const auto& [name, sizes] : interface.parameter_sizes) module.kernel_names.push_back(name);
    return ZE_RESULT_SUCCESS;
  }

  BuildReply reply;
  {
    const Unlocked unlocked(driver().mutex());
    reply = driver().device_pool().build(
        {Language::spirv, spirv->bytes(), options_for_pocl(description.pBuildFlags)});
  }
  log = reply.log;
  if (reply.outcome != BuildReply::Outcome::built) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  interface.measure_parameters(reply.executable);
  module.executable = std::make_shared<Executable>(std::move(reply.executable));
  return ZE_RESULT_SUCCESS;
}

ze_result_t load_native(Module& module, std::string_view input, std::string& log) {
  module.executable = from_binary(input);
  if (module.executable) return ZE_RESULT_SUCCESS;
  log = "the native binary is damaged, or for another device";
  return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
}

void create_module(ze_context_handle_t context, ze_device_handle_t device,
                   const ze_module_desc_t* description, ze_module_handle_t* out,
                   ze_module_build_log_handle_t* log_out) {
  const auto module = std::make_shared<Module>();
  module->context = lookup_working(context);
  module->device = module->context->lookup_device(device);
  require(typed(description, ZE_STRUCTURE_TYPE_MODULE_DESC).format <= ZE_MODULE_FORMAT_NATIVE,
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(chained<const void>(description->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC) == nullptr,
          ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  require(description->pInputModule != nullptr && out != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  require(description->inputSize > 0, ZE_RESULT_ERROR_INVALID_SIZE);

  const std::string_view input(reinterpret_cast<const char*>(description->pInputModule),
                               description->inputSize);
  std::string log;
  const ze_result_t result = description->format == ZE_MODULE_FORMAT_NATIVE
                                 ? load_native(*module, input, log)
                                 : build_spirv(*module, input, *description, log);
  hand_out_log(std::move(log), log_out);
  require(result == ZE_RESULT_SUCCESS, result);
  if (module->executable) {
    for (const KernelSignature& kernel : module->executable->kernels)
      module->kernel_names.push_back(kernel.name);
  }
  hand_out(module, nullptr, out);  // It may outlast its context: DPC++ destroys them in that order.
}

/// Names the imports that no module exports. It cannot join modules that do fit together.
void link_modules(std::uint32_t count, ze_module_handle_t* handles, ze_module_build_log_handle_t* log_out) {
  std::set<std::string> imports;
  std::set<std::string> exports;
  for (const auto& handle : required(handles, count)) {
    const auto module = lookup<Module>(handle);
    imports.insert(module->imports.begin(), module->imports.end());
    exports.insert(module->exports.begin(), module->exports.end());
  }
  std::string unresolved;
  for (const std::string& name : imports) {
    if (!exports.contains(name)) unresolved += fmt::format("unresolved symbol '{}'\n", name);
  }
  hand_out_log(unresolved, log_out);
  require(unresolved.empty(), ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
  require(imports.empty(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

void get_native_binary(ze_module_handle_t handle, std::size_t* size, std::uint8_t* bytes) {
  deliver(to_binary(lookup<Module>(handle)->linked()), size, bytes);
}

void get_kernel_names(ze_module_handle_t handle, std::uint32_t* count, const char** names) {
  const auto module = lookup<Module>(handle);
  auto next = module->kernel_names.begin();
  for (const char*& name : enumerate(count, names, module->kernel_names.size())) name = (next++)->c_str();
}

void get_module_properties(ze_module_handle_t handle, ze_module_properties_t* out) {
  const auto module = lookup<Module>(handle);
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_MODULE_PROPERTIES);
  if (!module->imports.empty()) properties.flags = ZE_MODULE_PROPERTY_FLAG_IMPORTS;
}

void get_log_text(ze_module_build_log_handle_t handle, std::size_t* size, char* text) {
  deliver(lookup<BuildLog>(handle)->text + '\0', size, text);
}

}  // namespace

void add_module_calls(Tables& tables) {
  CAPSTAN_SIM_ENTRY(Module, Create, create_module);
  CAPSTAN_SIM_ENTRY(Module, Destroy, destroy<Module>);
  CAPSTAN_SIM_ENTRY(Module, DynamicLink, link_modules);
  CAPSTAN_SIM_ENTRY(Module, GetNativeBinary, get_native_binary);
  CAPSTAN_SIM_ENTRY(Module, GetKernelNames, get_kernel_names);
  CAPSTAN_SIM_ENTRY(Module, GetProperties, get_module_properties);
  CAPSTAN_SIM_ENTRY(ModuleBuildLog, GetString, get_log_text);
  CAPSTAN_SIM_ENTRY(ModuleBuildLog, Destroy, destroy<BuildLog>);
}

}  // namespace capstan::sim::level_zero
