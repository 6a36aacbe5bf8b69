#include "core/program.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/process_exit.hpp"
#include "core/program_cache.hpp"
#include "core/source_text.hpp"
#include "core/spirv/module.hpp"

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
                     const std::vector<spirv::SpecConstant>& known) {
  for (const SpecializationConstant& constant : given) {
    const auto found = std::ranges::find(known, constant.id, &spirv::SpecConstant::id);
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
  if (format == CodeFormat::spirv) read_spirv(request);
  if (format == CodeFormat::opencl_c) {
    source_ = normalize_source({reinterpret_cast<const char*>(code.data()), code.size()});
    if (source_->empty()) fail(Errc::invalid_program, "the source is empty");
    request.bytes = std::as_bytes(std::span{*source_});
    is_cacheable = is_cacheable && is_self_contained(*source_, options.flags);
  }

  const std::string key = is_cacheable ? cache_key(device_->info(), request) : std::string{};
  is_from_cache_ = is_cacheable && load(key, request);
  if (!is_from_cache_) build(request);
  std::ranges::sort(entry_points_, {}, &EntryPoint::name);
  if (is_cacheable && !is_from_cache_) store(key);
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

void Program::retire(std::shared_ptr<backend::Kernel> kernel) const noexcept {
  try {
    Context& context = device_->context();
    // A pair ends its second member first: the kernel, and then its program.
    using Objects = std::pair<std::shared_ptr<backend::Program>, std::shared_ptr<backend::Kernel>>;
    context.reclaimer().keep(context.submitted(), std::make_shared<Objects>(driver_, std::move(kernel)));
  } catch (const std::exception& error) {
    core::log().error("releasing a kernel: {:?}", error.what());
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

void Program::read_spirv(const backend::Code& code) {
  spirv::Module module = spirv::read(code.bytes);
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

bool Program::load(const std::string& key, const backend::Code& code) {
  std::optional<CachedProgram> cached = load_program(key);
  if (!cached) return false;
  try {
    const BuildOptions options{.flags = code.options.flags};
    driver_ = device_->context().driver().build(device_->hardware().driver(),
                                                {CodeFormat::native, cached->binary, options});
  } catch (const Error& error) {
    core::log().info("rebuilding a cached program that the driver refused: {:?}", error.what());
    return false;
  }
  core::log().debug("loaded a program from the cache");
  log_ = std::move(cached->log);
  if (code.format == CodeFormat::opencl_c) entry_points_ = std::move(cached->entry_points);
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
    core::log().info("not caching a program: {:?}", error.what());
  }
}

}  // namespace capstan::core
