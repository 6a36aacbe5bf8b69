#include "drivers/coarse/entry.hpp"

#include <new>

namespace capstan::sim::coarse {

std::optional<cl_int> begin_call(std::string_view name) {
  const bool must_succeed = name.starts_with("clRetain") || name.starts_with("clRelease") ||
                            name == "clSVMFree" || name == "clSetUserEventStatus";
  return driver().begin_call(name, must_succeed ? std::nullopt : std::optional(CL_OUT_OF_HOST_MEMORY));
}

cl_int fail_call(std::string_view name) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const Violation& violation) {
    driver().report(name, violation.what());
    return violation.code().value_or(CL_INVALID_VALUE);
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace capstan::sim::coarse
