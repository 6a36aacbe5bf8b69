#include "core/compile/spirv_input.hpp"

#include "core/base/fail.hpp"
#include "core/device/hardware.hpp"

#include <algorithm>
#include <iterator>

namespace capstan::core {
namespace {

void check_flags(const std::string& flags) {
  if (flags.find('\0') != std::string::npos) fail(Errc::invalid_argument, "the flags hold a NUL character");
}

void check_constants(const std::vector<SpecializationConstant>& given,
                     const std::vector<SpirvConstant>& known) {
  std::vector<bool> is_given(known.size());
  for (const SpecializationConstant& constant : given) {
    const auto found = std::ranges::lower_bound(known, constant.id, {}, &SpirvConstant::id);
    if (found == known.end() || found->id != constant.id)
      fail(Errc::invalid_argument, "the module has no specialization constant {}", constant.id);
    if (found->size != constant.value.size()) {
      fail(Errc::invalid_argument, "specialization constant {} has {} bytes, and was given {}", constant.id,
           found->size, constant.value.size());
    }
    const auto index = static_cast<std::size_t>(found - known.begin());
    if (is_given[index])
      fail(Errc::invalid_argument, "specialization constant {} is given twice", constant.id);
    is_given[index] = true;
  }
}

}  // namespace

void check_code(std::span<const std::byte> bytes, const std::string& flags) {
  if (bytes.empty()) fail(Errc::invalid_program, "the code is empty");
  if (bytes.size() > max_program_bytes)
    fail(Errc::out_of_range, "the code has {} bytes, over the limit of {}", bytes.size(), max_program_bytes);
  check_flags(flags);
}

SpirvInput::SpirvInput(const Hardware& hardware, std::span<const SpirvModule> modules, std::string link_flags,
                       spirv::Kernels kernels)
    : info_{hardware.info()}, modules_{modules}, link_flags_{std::move(link_flags)} {
  if (modules.empty()) fail(Errc::invalid_argument, "the list of modules is empty; give at least one");
  check_flags(link_flags_);
  const backend::DeviceInfo& driver = hardware.driver().info();
  const std::string& name = info_.properties.name;
  bool is_taken = modules.size() == 1 || driver.capabilities.link;
  std::vector<std::string> imports;
  for (const SpirvModule& given : modules) {
    check_code(given.bytes, given.options.flags);
    spirv::Module module = spirv::read(given.bytes, kernels);
    if (!info_.capabilities.spirv) fail(Errc::unsupported, "{} takes neither SPIR-V nor OpenCL C", name);
    if (!given.options.constants.empty() && !info_.capabilities.specialization_constants)
      fail(Errc::unsupported, "{} does not take specialization constants", name);
    check_constants(given.options.constants, module.constants);
    is_taken = is_taken &&
               (given.options.constants.empty() || driver.capabilities.specialization_constants) &&
               (!module.has_float_atomics || driver.has_float_atomics) &&
               (!module.reads_clock || driver.has_kernel_clock);
    can_take_integers_ = can_take_integers_ && module.can_take_integers;
    std::ranges::move(module.imports, std::back_inserter(imports));
    exports_variables_ = exports_variables_ || module.exports_variables;
    for (spirv::EntryPoint& entry : module.entry_points) {
      entry_points_.push_back({std::move(entry.name), std::move(entry.parameters), entry.reach,
                               std::move(entry.inner_pointers), std::move(entry.value_kinds)});
    }
  }
  if (modules.size() > 1 && !info_.capabilities.link)
    fail(Errc::unsupported, "{} cannot link modules; join them with spirv-link", name);
  driver_runs_them_ = is_taken && !info_.capabilities.translates_spirv;
  driver_hides_variables_ = exports_variables_ && !driver.capabilities.program_variables;

  std::ranges::sort(entry_points_, {}, &EntryPoint::name);
  if (const auto twice = std::ranges::adjacent_find(entry_points_, {}, &EntryPoint::name);
      twice != entry_points_.end()) {
    fail(Errc::build_failed, "two modules define the kernel {:?}", twice->name);
  }
  // One module may call the kernel of another.
  for (const std::string& name_used : imports) {
    if (std::ranges::binary_search(entry_points_, name_used, {}, &EntryPoint::name))
      can_take_integers_ = false;
  }
}

bool SpirvInput::suits_driver() const {
  if (!info_.dialect) return true;
  if (!driver_runs_them_ || !driver_hides_variables_) return driver_runs_them_;
  // Translation lets the host reach the variables, but that must not cost a kernel that the driver can run.
  try {
    return std::ranges::any_of(translate().kernels, &spirv::TranslatedKernel::is_refused);
  } catch (const Error& error) {
    if (error.code() == Errc::invalid_program) throw;
    return true;
  }
}

spirv::Translation SpirvInput::translate(bool pointers_as_integers, const spirv::LocalArena& arena) const {
  if (!info_.dialect) fail(Errc::unsupported, "{} does not build OpenCL C", info_.properties.name);
  spirv::Dialect dialect = *info_.dialect;
  dialect.pointers_as_integers = pointers_as_integers;
  dialect.arena = arena;
  return spirv::translate(modules_, link_flags_, dialect);
}

}  // namespace capstan::core
