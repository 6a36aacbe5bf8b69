#include "drivers/coarse/context.hpp"

#include "drivers/coarse/entry.hpp"

#include <bit>

namespace capstan::sim::coarse {
namespace {

using ContextNotify = void (*)(const char*, const void*, std::size_t, void*);

/// The platform that the properties name, if any. There is no other property.
std::shared_ptr<Platform> named_platform(const cl_context_properties* list) {
  if (list == nullptr || list[0] == 0) return nullptr;
  require(list[0] == CL_CONTEXT_PLATFORM && list[2] == 0, CL_INVALID_PROPERTY);
  return lookup<Platform>(std::bit_cast<cl_platform_id>(list[1]));
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ContextNotify notify, void* user_data) {
  require(notify != nullptr || user_data == nullptr, CL_INVALID_VALUE);
  const auto context = std::make_shared<Context>();
  context->devices = lookup_devices(count, devices);
  context->generation = driver().generation();
  auto platform = named_platform(properties);
  if (properties != nullptr) context->properties.assign(properties, properties + (platform ? 3 : 1));
  if (!platform) platform = context->devices.front()->platform;
  for (const auto& device : context->devices) require(device->platform == platform, CL_INVALID_DEVICE);
  return hand_out(context);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    ContextNotify notify, void* user_data) {
  const auto platform = named_platform(properties);
  require(platform != nullptr, CL_INVALID_PLATFORM);
  std::vector<cl_device_id> devices;
  for (const auto& device : platform->devices_of_type(type)) devices.push_back(lend(device));
  return create_context(properties, static_cast<cl_uint>(devices.size()), devices.data(), notify, user_data);
}

Answer context_info(cl_context handle, cl_context_info name) {
  const auto context = lookup<Context>(handle);
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return Answer::of<cl_uint>(context->references());
    case CL_CONTEXT_NUM_DEVICES:
      return Answer::of<cl_uint>(static_cast<cl_uint>(context->devices.size()));
    case CL_CONTEXT_DEVICES:
      return list_devices(context->devices);
    case CL_CONTEXT_PROPERTIES:
      return Answer::list(context->properties);
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

void set_destructor_callback(cl_context handle, void (*notify)(cl_context, void*), void* user_data) {
  auto& callbacks = lookup<Context>(handle)->destructor_callbacks;
  require(notify != nullptr, CL_INVALID_VALUE);
  callbacks.emplace(callbacks.begin(), [=] { notify(handle, user_data); });
}

}  // namespace

Context::~Context() {
  for (auto& callback : destructor_callbacks) driver().scheduler.call_client(std::move(callback));
}

bool Context::lost() const { return driver().is_lost(generation); }

void add_context_calls(cl_icd_dispatch& table) {
  CAPSTAN_SIM_ENTRY(table, clCreateContext, create_context);
  CAPSTAN_SIM_ENTRY(table, clCreateContextFromType, create_context_from_type);
  CAPSTAN_SIM_ENTRY(table, clRetainContext, retain<Context>);
  CAPSTAN_SIM_ENTRY(table, clReleaseContext, release<Context>);
  CAPSTAN_SIM_ENTRY(table, clGetContextInfo, context_info);
  CAPSTAN_SIM_ENTRY(table, clSetContextDestructorCallback, set_destructor_callback);
}

}  // namespace capstan::sim::coarse
