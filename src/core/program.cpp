#include "core/program.hpp"

#include "core/address_map.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/process_exit.hpp"
#include "core/program_cache.hpp"
#include "core/source_text.hpp"

#include <algorithm>

namespace capstan::core {
namespace {

using backend::CodeFormat;

void check_request(const backend::DeviceInfo& device, const backend::Code& code) {
  const std::string& name = device.properties.name;
  if (code.bytes.empty()) fail(Errc::invalid_program, "the code is empty");
  if (code.bytes.size() > max_program_bytes) {
    fail(Errc::out_of_range, "the code has {} bytes, over the limit of {}", code.bytes.size(),
         max_program_bytes);
  }
  if (code.options.flags.find('\0') != std::string::npos)
    fail(Errc::invalid_argument, "the flags hold a NUL character");
  if (code.format == CodeFormat::opencl_c && !device.capabilities.opencl_c) {
    fail(Errc::unsupported, "{} does not build OpenCL C; embed SPIR-V with capstan_add_kernels()", name);
  }
  if (code.format != CodeFormat::spirv && !code.options.constants.empty()) {
    fail(Errc::invalid_argument, "specialization constants need SPIR-V; for OpenCL C, pass -D in the flags");
  }
}

void check_constants(const std::vector<SpecializationConstant>& given,
                     const std::vector<SpirvConstant>& known) {
  for (const SpecializationConstant& constant : given) {
    const auto found = std::ranges::find(known, constant.id, &SpirvConstant::id);
    if (found == known.end())
      fail(Errc::invalid_argument, "the module has no specialization constant {}", constant.id);
    if (found->size != constant.value.size()) {
      fail(Errc::invalid_argument, "specialization constant {} has {} bytes, and was given {}", constant.id,
           found->size, constant.value.size());
    }
    if (std::ranges::count(given, constant.id, &SpecializationConstant::id) > 1) {
      fail(Errc::invalid_argument, "specialization constant {} is given twice", constant.id);
    }
  }
}

}  // namespace

Program::Program(std::shared_ptr<Device> device, CodeFormat format, std::span<const std::byte> code,
                 const BuildOptions& options)
    : device_{std::move(device)} {
  backend::Code request{format, code, options};
  check_request(device_->info(), request);
  bool is_cacheable = format != CodeFormat::native && cache_is_enabled();
  if (format == CodeFormat::spirv) read_spirv(request, spirv::Kernels::required);
  if (format == CodeFormat::opencl_c) {
    source_ = normalize_source({reinterpret_cast<const char*>(code.data()), code.size()});
    if (source_->empty()) fail(Errc::invalid_program, "the source is empty");
    request.bytes = std::as_bytes(std::span{*source_});
    is_cacheable = is_cacheable && is_self_contained(*source_, options.flags);
  }

  const std::string key = is_cacheable ? cache_key(device_->info(), request) : std::string{};
  is_from_cache_ = is_cacheable && load(key, options.flags, format);
  if (!is_from_cache_) build(request);
  std::ranges::sort(entry_points_, {}, &EntryPoint::name);
  if (is_cacheable && !is_from_cache_) store(key);
}

Program::Program(std::shared_ptr<Device> device, std::span<const SpirvModule> modules,
                 const std::string& link_flags)
    : device_{std::move(device)} {
  const backend::DeviceInfo& info = device_->info();
  if (modules.empty()) fail(Errc::invalid_argument, "the list of modules is empty; give at least one");
  if (link_flags.find('\0') != std::string::npos)
    fail(Errc::invalid_argument, "the flags hold a NUL character");
  std::vector<backend::Code> codes;
  for (const SpirvModule& module : modules) {
    const backend::Code& code =
        codes.emplace_back(backend::Code{CodeFormat::spirv, module.bytes, module.options});
    check_request(info, code);
    read_spirv(code, spirv::Kernels::optional);
  }
  if (codes.size() > 1 && !info.capabilities.link)
    fail(Errc::unsupported, "{} cannot link modules; join them with spirv-link", info.properties.name);
  std::ranges::sort(entry_points_, {}, &EntryPoint::name);
  if (const auto twice = std::ranges::adjacent_find(entry_points_, {}, &EntryPoint::name);
      twice != entry_points_.end()) {
    fail(Errc::build_failed, "two modules define the kernel {:?}", twice->name);
  }

  const std::string key = cache_is_enabled() ? cache_key(info, codes, link_flags) : std::string{};
  is_from_cache_ = !key.empty() && load(key, {}, CodeFormat::spirv);
  if (is_from_cache_) return;
  if (codes.size() == 1) {
    const BuildOptions options{modules[0].options.flags + ' ' + link_flags, modules[0].options.constants};
    build({CodeFormat::spirv, modules[0].bytes, options});
  } else {
    driver_ = device_->context().driver().link(device_->hardware().driver(), codes, link_flags);
    log_ = driver_->log();
  }
  if (!key.empty()) store(key);
}

Program::Program(std::shared_ptr<Device> device, backend::ImportedProgram imported)
    : device_{std::move(device)},
      driver_{std::move(imported.program)},
      source_{std::move(imported.source)},
      log_{std::move(imported.log)},
      is_imported_{true} {
  read_signatures();
  std::ranges::sort(entry_points_, {}, &EntryPoint::name);
}

const std::shared_ptr<backend::Program>& Program::driver() const {
  if (drivers_are_gone()) throw exit_error();
  return driver_;
}

void Program::retire(std::shared_ptr<backend::Kernel> kernel,
                     const std::shared_ptr<Timeline>& only) const noexcept {
  try {
    Context& context = device_->context();
    // A pair ends its second member first: the kernel, and then its program.
    using Objects = std::pair<std::shared_ptr<backend::Program>, std::shared_ptr<backend::Kernel>>;
    Clock until = only != nullptr ? Clock{{only, only->submitted()}} : context.submitted();
    context.reclaimer().keep(std::move(until), std::make_shared<Objects>(driver_, std::move(kernel)));
  } catch (const std::exception& error) {
    core::log().error("releasing a kernel: {:?}", core::message_of(error));
  }
}

const EntryPoint& Program::entry_point(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entry_points_, name, {}, &EntryPoint::name);
  if (found != entry_points_.end() && found->name == name) return *found;
  std::vector<std::string_view> names;
  names.reserve(entry_points_.size());
  for (const EntryPoint& entry : entry_points_) names.emplace_back(entry.name);
  fail(Errc::not_found, "there is no kernel {:?}; the program has: {}", name,
       names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

std::span<std::byte> Program::variable(const std::string& name) {
  if (!device_->info().capabilities.program_variables) {
    fail(Errc::unsupported, "{} does not tell where a program's variables are; pass the data as an argument",
         device_->info().properties.name);
  }
  const std::span<std::byte> storage =
      name.find('\0') == std::string::npos ? driver()->variable(name) : std::span<std::byte>{};
  if (storage.empty())
    fail(Errc::not_found, "the program has no variable {:?} that the host can reach", name);
  // A driver may give one variable for several names.
  const std::lock_guard lock{variables_mutex_};
  if (!AddressMap::get().touches_slab(storage.data(), storage.size()))
    variables_.emplace_back(device_, storage, driver_);
  return storage;
}

void Program::read_spirv(const backend::Code& code, spirv::Kernels kernels) {
  spirv::Module module = spirv::read(code.bytes, kernels);
  const backend::DeviceInfo& info = device_->info();
  if (!info.capabilities.spirv) {
    fail(Errc::unsupported, "{} does not take SPIR-V; give it OpenCL C, or both with capstan_add_kernels()",
         info.properties.name);
  }
  if (!code.options.constants.empty() && !info.capabilities.specialization_constants) {
    fail(Errc::unsupported, "{} does not take specialization constants", info.properties.name);
  }
  check_constants(code.options.constants, module.constants);
  for (spirv::EntryPoint& entry : module.entry_points) {
    entry_points_.push_back({std::move(entry.name), std::move(entry.parameters), entry.reach});
  }
}

bool Program::load(const std::string& key, const std::string& flags, CodeFormat format) {
  std::optional<CachedProgram> cached = load_program(key);
  if (!cached) return false;
  try {
    const BuildOptions options{.flags = flags};
    driver_ = device_->context().driver().build(device_->hardware().driver(),
                                                {CodeFormat::native, cached->binary, options});
  } catch (const Error& error) {
    core::log().info("rebuilding a cached program that the driver refused: {:?}", core::message_of(error));
    return false;
  }
  core::log().debug("loaded a program from the cache");
  log_ = std::move(cached->log);
  if (format == CodeFormat::opencl_c) entry_points_ = std::move(cached->entry_points);
  return true;
}

void Program::build(const backend::Code& code) {
  RankCheck::expect_none_held();
  core::log().debug("building {} bytes of code for {}", code.bytes.size(), device_->info().properties.name);
  driver_ = device_->context().driver().build(device_->hardware().driver(), code);
  log_ = driver_->log();
  if (code.format != CodeFormat::spirv) read_signatures();
}

void Program::read_signatures() {
  for (backend::Signature& signature : driver_->signatures()) {
    entry_points_.push_back({std::move(signature.name), std::move(signature.parameters)});
  }
}

void Program::store(const std::string& key) const {
  try {
    store_program(key, {driver_->binary(), log_.value_or(""), entry_points_});
  } catch (const Error& error) {
    core::log().info("not caching a program: {:?}", core::message_of(error));
  }
}

}  // namespace capstan::core
