#include "drivers/level_zero/context.hpp"

#include "drivers/level_zero/entry.hpp"

namespace capstan::sim::level_zero {
namespace {

void create_context_for(ze_driver_handle_t handle, const ze_context_desc_t* description, std::uint32_t count,
                        ze_device_handle_t* devices, ze_context_handle_t* out) {
  check_driver(handle);
  require(typed(description, ZE_STRUCTURE_TYPE_CONTEXT_DESC).flags <= ZE_CONTEXT_FLAG_TBD,
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  const auto context = std::make_shared<Context>();
  context->devices = lookup_devices(count, devices);
  context->generation = driver().generation();
  hand_out(context, nullptr, out);
}

void create_context(ze_driver_handle_t handle, const ze_context_desc_t* description,
                    ze_context_handle_t* out) {
  create_context_for(handle, description, 0, nullptr, out);
}

void get_context_status(ze_context_handle_t handle) { lookup_working(handle); }

}  // namespace

bool Context::lost() const { return faulted || driver().is_lost(generation); }

std::shared_ptr<Device> Context::lookup_device(ze_device_handle_t device_handle) const {
  auto device = lookup<Device>(device_handle);
  if (!covers(devices, *device)) throw Violation("device {} is not one of the context's", device->card);
  return device;
}

std::shared_ptr<Context> lookup_working(ze_context_handle_t handle) {
  auto context = lookup<Context>(handle);
  context->require_working();
  return context;
}

void add_context_calls(Tables& tables) {
  CAPSTAN_SIM_ENTRY(Context, Create, create_context);
  CAPSTAN_SIM_ENTRY(Context, CreateEx, create_context_for);
  CAPSTAN_SIM_ENTRY(Context, Destroy, destroy<Context>);
  CAPSTAN_SIM_ENTRY(Context, GetStatus, get_context_status);
}

}  // namespace capstan::sim::level_zero
