#include "core/launch/kernel.hpp"

#include "core/api/access.hpp"

#include <capstan/kernel.hpp>
#include <capstan/program.hpp>

namespace capstan {

const std::string& Kernel::name() const { return unwrap(*this)->entry().name; }

Program Kernel::program() const { return wrap<Program>(unwrap(*this)->program()); }

Backend Kernel::backend() const { return program().backend(); }

bool Kernel::is_imported() const { return unwrap(*this)->is_imported(); }

const KernelProperties& Kernel::properties() const { return unwrap(*this)->properties(); }

Result<std::vector<Parameter>> Kernel::parameters() const {
  if (const auto& known = unwrap(*this)->entry().parameters) return *known;
  return Error{Errc::unsupported_query, "Kernel::parameters: the driver does not tell them for this program"};
}

Reach Kernel::reach() const { return unwrap(*this)->entry().reach; }

std::vector<InnerPointer> Kernel::inner_pointers() const {
  std::vector<InnerPointer> places;
  for (const spirv::InnerPointer& pointer : unwrap(*this)->entry().inner_pointers)
    places.push_back({pointer.parameter, pointer.offset});
  return places;
}

Result<std::uint32_t> Kernel::registers() const {
  const core::Kernel& kernel = *unwrap(*this);
  try {
    return kernel.program()->registers(kernel.entry());
  } catch (const Error& error) {
    return core::within("Kernel::registers", error);
  }
}

Result<std::size_t> Kernel::resident_groups(std::size_t work_items, std::size_t local_bytes) const {
  const core::Kernel& kernel = *unwrap(*this);
  try {
    return kernel.resident_groups(work_items, local_bytes);
  } catch (const Error& error) {
    return core::within("Kernel::resident_groups", error);
  }
}

}  // namespace capstan
