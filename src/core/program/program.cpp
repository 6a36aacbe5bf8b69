#include "core/program/program.hpp"

#include "core/base/driver_scope.hpp"
#include "core/base/exit_state.hpp"
#include "core/compile/register_count.hpp"
#include "core/compile/source_includes.hpp"
#include "core/compile/source_text.hpp"
#include "core/memory/address_map.hpp"
#include "core/memory/context_memory.hpp"

#include <algorithm>

namespace capstan::core {

using backend::CodeFormat;

Program::Program(std::shared_ptr<Device> device, CodeFormat format, std::span<const std::byte> code,
                 const BuildOptions& options, const std::filesystem::path& file)
    : device_{std::move(device)} {
  const DriverCall call;
  if (format == CodeFormat::spirv) {
    const SpirvModule module{code, options};
    build_spirv({device_->hardware(), {&module, 1}, {}, spirv::Kernels::required});
    return;
  }
  check_code(code, options.flags);
  if (!options.constants.empty())
    fail(Errc::invalid_argument, "specialization constants need SPIR-V; for OpenCL C, pass -D in the flags");
  format == CodeFormat::native ? load_binary(code, options) : build_source(code, options, file);
}

Program::Program(std::shared_ptr<Device> device, std::span<const SpirvModule> modules,
                 const std::string& link_flags)
    : device_{std::move(device)} {
  const DriverCall call;
  build_spirv({device_->hardware(), modules, link_flags, spirv::Kernels::optional});
}

Program::Program(std::shared_ptr<Device> device, backend::ImportedProgram imported)
    : device_{std::move(device)},
      build_{std::move(imported.program), std::move(imported.log)},
      source_{std::move(imported.source)},
      is_imported_{true} {
  build_.read_signatures();
}

const std::shared_ptr<backend::Program>& Program::driver() const {
  if (drivers_are_gone()) throw exit_error();
  return build_.driver;
}

bool Program::is_built(const EntryPoint& entry, Form form) const {
  return form == Form{} || other_forms_->is_built(entry, form);
}

backend::Program& Program::build_of(const EntryPoint& entry, Form form) const {
  backend::Program& usual = *driver();
  return form == Form{} ? usual : other_forms_->driver(entry, form);
}

std::uint64_t Program::local_memory_limit() const noexcept {
  const DeviceProperties& device = device_->info().properties;
  return can_have_arenas_ ? device.extended_local_memory_bytes : device.local_memory_bytes;
}

std::unique_ptr<backend::Kernel> Program::create_kernel(const EntryPoint& entry, Form form) const {
  if (entry.is_refused()) throw Error{Errc::unsupported, entry.translated->refusal};
  std::unique_ptr<backend::Kernel> kernel = build_of(entry, form).create_kernel(entry.driver_name());
  if (translated_ != nullptr) translated_->prepare(*kernel, entry);
  return kernel;
}

KernelProperties Program::properties_of(backend::Kernel& kernel, const EntryPoint& entry) const {
  KernelProperties properties = kernel.properties();
  if (translated_ != nullptr) translated_->correct(properties, entry);
  return properties;
}

std::uint32_t Program::registers(const EntryPoint& entry, Form form) {
  if (!device_->info().properties.compute_unit)
    fail(Errc::unsupported_query, "the driver does not tell what a kernel takes of a compute unit");
  if (const std::optional<std::uint32_t> known = known_registers(entry, form)) return *known;
  const DriverCall call;
  const std::uint32_t count = count_registers(device_->info(), build_of(entry, form), entry.driver_name());
  const Lock lock{registers_mutex_};
  return registers_[{&entry, form}] = count;
}

std::optional<std::uint32_t> Program::known_registers(const EntryPoint& entry, Form form) {
  const Lock lock{registers_mutex_};
  const auto found = registers_.find({&entry, form});
  return found != registers_.end() ? std::optional{found->second} : std::nullopt;
}

void Program::retire(std::shared_ptr<backend::Kernel> kernel, const Client* only, Era since) const noexcept {
  log_failure("releasing a kernel", [&] {
    ContextMemory& memory = memory_of(*device_);
    struct Objects {  // The kernel ends first, and then the build that it is of.
      std::shared_ptr<backend::Program> usual;
      std::shared_ptr<OtherForms> others;
      std::shared_ptr<backend::Kernel> kernel;
    };
    memory.reclaimer.keep(only != nullptr ? Frontier{only->last_command()} : memory.clients.submitted(since),
                          std::make_shared<Objects>(Objects{build_.driver, other_forms_, std::move(kernel)}));
  });
}

const EntryPoint& Program::entry_point(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entry_points(), name, {}, &EntryPoint::name);
  if (found != entry_points().end() && found->name == name) return *found;
  std::vector<std::string_view> names;
  names.reserve(entry_points().size());
  for (const EntryPoint& entry : entry_points()) names.emplace_back(entry.name);
  fail(Errc::not_found, "there is no kernel {:?}; the program has: {}", name,
       names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

std::span<std::byte> Program::variable(const std::string& name) {
  const bool is_the_drivers =
      translated_ == nullptr && device_->hardware().driver().info().capabilities.program_variables;
  if (!is_the_drivers && translated_ == nullptr && !has_no_variables_) {
    fail(Errc::unsupported,
         "{} does not tell where a program's variables are; build the program from SPIR-V that Capstan can "
         "translate",
         device_->info().properties.name);
  }
  std::span<std::byte> storage;
  if (translated_ != nullptr) storage = translated_->variable(name);
  if (is_the_drivers && name.find('\0') == std::string::npos) storage = driver()->variable(name);
  if (storage.empty())
    fail(Errc::not_found, "the program has no variable {:?} that the host can reach", name);
  // A driver may give one variable for several names.
  const std::lock_guard lock{variables_mutex_};
  if (!AddressMap::get().touches_slab(storage.data(), storage.size()))
    variables_.emplace_back(device_, storage, build_.driver);
  return storage;
}

std::vector<std::byte> Program::binary() const {
  const DriverCall call;
  return translated_ != nullptr ? translated_->wrap(driver()->binary()) : driver()->binary();
}

void Program::build_source(std::span<const std::byte> text, const BuildOptions& options,
                           const std::filesystem::path& file) {
  if (!device_->info().capabilities.opencl_c) {
    fail(Errc::unsupported, "{} does not build OpenCL C; embed SPIR-V with capstan_add_kernels()",
         device_->info().properties.name);
  }
  source_ = normalize_source({reinterpret_cast<const char*>(text.data()), text.size()});
  if (source_->empty()) fail(Errc::invalid_program, "the source is empty");
  const SourceFlags flags = read_source_flags(options.flags);
  // With the headers in the text, the cache's key covers them.
  const std::string whole = inline_includes(*source_, file, flags).text;
  const BuildOptions for_driver{flags.for_driver};
  const backend::Code code{CodeFormat::opencl_c, std::as_bytes(std::span{whole}), for_driver};
  build_ =
      is_self_contained(whole, for_driver.flags) ? build_cached(*device_, code) : build_anew(*device_, code);
}

void Program::build_spirv(const SpirvInput& input) {
  has_no_variables_ = !input.exports_variables() && device_->info().capabilities.program_variables;
  const auto translate = [&] {
    translated_ = std::make_unique<TranslatedProgram>(device_, input, build_);
    keep_for_other_forms(input);
  };
  if (!input.suits_driver()) return translate();
  try {
    build_ = link_cached(*device_, input.modules(), input.link_flags());
    build_.entry_points = input.entry_points();
    keep_for_other_forms(input);
  } catch (const Error& refusal) {
    if (refusal.code() != Errc::build_failed || !device_->info().dialect) throw;
    // A driver refuses a whole module for one instruction, and translation only the kernels that reach it.
    core::log().info("translating SPIR-V that the driver refused: {:?}", core::message_of(refusal));
    try {
      translate();
    } catch (const Error& error) {
      if (error.code() == Errc::out_of_memory || error.code() == Errc::device_lost) throw;
      throw Error{refusal, fmt::format("{}\nTranslated to OpenCL C: {}", refusal.what(), error.what())};
    }
  }
}

void Program::load_binary(std::span<const std::byte> binary, const BuildOptions& options) {
  const std::optional<TranslatedBinary> wrapped = TranslatedBinary::decode(binary);
  if (!wrapped) {
    build_ = build_anew(*device_, {CodeFormat::native, binary, options});
    return;
  }
  const SpirvInput input{device_->hardware(), wrapped->modules, wrapped->link_flags,
                         spirv::Kernels::optional};
  translated_ = std::make_unique<TranslatedProgram>(device_, input, build_, &*wrapped);
  keep_for_other_forms(input);
}

void Program::keep_for_other_forms(const SpirvInput& input) {
  const backend::Quirks& quirks = device_->info().quirks;
  const bool is_translated = translated_ != nullptr;
  can_take_integers_ = quirks.svm_arguments_only && (is_translated || input.can_take_integers());
  can_have_arenas_ = quirks.padded_local_arguments && is_translated;
  if (can_take_integers_ || can_have_arenas_)
    other_forms_ = std::make_shared<OtherForms>(*device_, input, is_translated);
}

}  // namespace capstan::core
