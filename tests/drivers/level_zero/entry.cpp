#include "drivers/level_zero/entry.hpp"

#include <new>
#include <system_error>

namespace capstan::sim::level_zero {

std::optional<int> begin_call(std::string_view name) {
  const bool must_succeed =
      name.ends_with("Destroy") || name.starts_with("zeMemFree") || name == "zeEventHostSignal";
  return driver().begin_call(
      name, must_succeed ? std::nullopt : std::optional<int>(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY));
}

ze_result_t fail_call(std::string_view name) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const Violation& violation) {
    driver().report(name, violation.what());
    return static_cast<ze_result_t>(violation.code().value_or(ZE_RESULT_ERROR_INVALID_ARGUMENT));
  } catch (const std::bad_alloc&) {
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::system_error& error) {
    fmt::print(stderr, "capstan-sim: {}: {}\n", name, error.what());
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace capstan::sim::level_zero
