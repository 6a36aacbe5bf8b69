#include "core/program/other_forms.hpp"

#include "core/base/driver_scope.hpp"
#include "core/device/device.hpp"
#include "spirv/rewrite.hpp"

namespace capstan::core {

OtherForms::OtherForms(Device& device, const SpirvInput& input, bool is_translated)
    : device_{device}, is_translated_{is_translated}, link_flags_{input.link_flags()} {
  bytes_.reserve(input.modules().size());
  for (const SpirvModule& module : input.modules())
    modules_.push_back({bytes_.emplace_back(module.bytes.begin(), module.bytes.end()), module.options});
}

bool OtherForms::is_built(const EntryPoint& entry, Form form) { return build_for(entry, form).is_made(); }

void OtherForms::build(const EntryPoint& entry, Form form, std::size_t size_hint) {
  build_for(entry, form).get([&] {
    return std::make_unique<Build>(make(form.takes_integers, {entry.name, form.arena_bytes, size_hint}));
  });
}

backend::Program& OtherForms::driver(const EntryPoint& entry, Form form) {
  return *build_for(entry, form).made().driver;
}

Lazy<Build>& OtherForms::build_for(const EntryPoint& entry, Form form) {
  const Lock lock{mutex_};
  return builds_[{form.arena_bytes != 0 ? &entry : nullptr, form}];
}

Build OtherForms::make(bool takes_integers, const spirv::LocalArena& arena) const {
  const DriverCall call;
  if (is_translated_) {
    const SpirvInput input{device_.hardware(), modules_, link_flags_, spirv::Kernels::optional};
    const spirv::Translation translation = input.translate(takes_integers, arena);
    return build_cached(
        device_,
        {backend::CodeFormat::translated, std::as_bytes(std::span{translation.source}), {translation.flags}});
  }
  std::vector<std::vector<std::byte>> changed;
  changed.reserve(modules_.size());
  std::vector<SpirvModule> modules = modules_;
  for (SpirvModule& module : modules) module.bytes = changed.emplace_back(spirv::take_integers(module.bytes));
  return link_cached(device_, modules, link_flags_);
}

}  // namespace capstan::core
