#include "raw/level_zero/sides.hpp"

#include "cases/workload.hpp"
#include "harness/two_threads.hpp"

#include <fmt/format.h>
#include <level_zero/ze_api.h>

#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace capstan::bench::raw::level_zero {
namespace {

template <class Object>
using Held = std::unique_ptr<Object, std::function<void(Object*)>>;

void require(ze_result_t code, const char* call) {
  if (code != ZE_RESULT_SUCCESS) {
    throw std::runtime_error{fmt::format("{} failed with {:#x}", call, static_cast<unsigned>(code))};
  }
}

#define CALL(function, ...) require(function(__VA_ARGS__), #function)

template <class Structure>
Structure typed(ze_structure_type_t type) {
  Structure structure{};
  structure.stype = type;
  return structure;
}

struct Target {
  ze_driver_handle_t driver;
  ze_device_handle_t device;
};

/// Capstan numbers devices in the order of the loader.
Target find_target(const Device& device) {
  const std::string selector = device.selector().value();
  if (selector.find('.') != std::string::npos) throw std::runtime_error{"choose a whole device, not a part"};
  std::size_t index = std::stoul(selector.substr(selector.find(':') + 1));
  std::uint32_t count = 0;
  CALL(zeDriverGet, &count, nullptr);
  std::vector<ze_driver_handle_t> drivers(count);
  CALL(zeDriverGet, &count, drivers.data());
  for (ze_driver_handle_t driver : drivers) {
    count = 0;
    CALL(zeDeviceGet, driver, &count, nullptr);
    std::vector<ze_device_handle_t> devices(count);
    CALL(zeDeviceGet, driver, &count, devices.data());
    if (index < devices.size()) return {driver, devices[index]};
    index -= devices.size();
  }
  throw std::runtime_error{"the loader does not list " + selector};
}

std::uint32_t compute_ordinal(ze_device_handle_t device) {
  std::uint32_t count = 0;
  CALL(zeDeviceGetCommandQueueGroupProperties, device, &count, nullptr);
  std::vector groups(
      count, typed<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES));
  CALL(zeDeviceGetCommandQueueGroupProperties, device, &count, groups.data());
  for (std::uint32_t ordinal = 0; ordinal < count; ++ordinal) {
    if ((groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0) return ordinal;
  }
  throw std::runtime_error{"the device has no compute queue"};
}

using SharedContext = std::shared_ptr<_ze_context_handle_t>;

SharedContext make_context(const Device& device) {
  const auto description = typed<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  ze_context_handle_t context = nullptr;
  CALL(zeContextCreate, find_target(device).driver, &description, &context);
  return {context, zeContextDestroy};
}

class ListLaunch final : public Side {
 public:
  ListLaunch(const Device& device, SharedContext context, bool finish_each)
      : target_{find_target(device)}, finish_each_{finish_each}, context_{std::move(context)} {
    make_event();
    make_list();
    make_kernel();
  }

  void run(std::size_t operations) override {
    constexpr ze_group_count_t one_group{1, 1, 1};
    for (std::size_t done = 0; done < operations; ++done) {
      const Word ticket = ledger_.issue(0);
      const bool waits = finish_each_ || done + 1 == operations;
      CALL(zeKernelSetArgumentValue, kernel_.get(), 1, sizeof ticket, &ticket);
      CALL(zeCommandListAppendLaunchKernel, list_.get(), kernel_.get(), &one_group, nullptr, 0, nullptr);
      if (waits) {
        finish();
      } else if (!is_in_order_) {
        CALL(zeCommandListAppendBarrier, list_.get(), nullptr, 0, nullptr);
      }
    }
  }

  void verify() override {
    Word found = 0;
    CALL(zeCommandListAppendMemoryCopy, list_.get(), &found, counter_.get(), sizeof found, nullptr, 0,
         nullptr);
    finish();
    ledger_.check(0, found);
  }

 private:
  void make_event() {
    auto pool_description = typed<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    pool_description.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    pool_description.count = 1;
    ze_event_pool_handle_t pool = nullptr;
    CALL(zeEventPoolCreate, context_.get(), &pool_description, 1, &target_.device, &pool);
    pool_ = {pool, zeEventPoolDestroy};
    auto description = typed<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
    description.signal = ZE_EVENT_SCOPE_FLAG_HOST;
    ze_event_handle_t event = nullptr;
    CALL(zeEventCreate, pool, &description, &event);
    event_ = {event, zeEventDestroy};
  }

  void make_list() {
    constexpr ze_command_queue_flags_t in_order = ZE_BIT(1);
    ze_api_version_t version{};
    CALL(zeDriverGetApiVersion, target_.driver, &version);
    auto description = typed<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    description.ordinal = compute_ordinal(target_.device);
    description.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
    description.flags = in_order;
    ze_command_list_handle_t list = nullptr;
    is_in_order_ = version >= ZE_MAKE_VERSION(1, 7) &&
                   zeCommandListCreateImmediate(context_.get(), target_.device, &description, &list) ==
                       ZE_RESULT_SUCCESS;
    description.flags = 0;
    if (!is_in_order_)
      CALL(zeCommandListCreateImmediate, context_.get(), target_.device, &description, &list);
    list_ = {list, zeCommandListDestroy};
    CALL(zeCommandListReset, list);  // For the loader's lifetime checker.
  }

  void make_kernel() {
    auto module_description = typed<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
    module_description.format = ZE_MODULE_FORMAT_IL_SPIRV;
    module_description.inputSize = ticket_program().spirv.size();
    module_description.pInputModule = ticket_program().spirv.data();
    ze_module_handle_t module = nullptr;
    CALL(zeModuleCreate, context_.get(), target_.device, &module_description, &module, nullptr);
    module_ = {module, zeModuleDestroy};
    auto description = typed<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
    description.pKernelName = kernel_name;
    ze_kernel_handle_t kernel = nullptr;
    CALL(zeKernelCreate, module, &description, &kernel);
    kernel_ = {kernel, zeKernelDestroy};

    const auto on_device = typed<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    void* counter = nullptr;
    CALL(zeMemAllocDevice, context_.get(), &on_device, allocation_bytes, 0, target_.device, &counter);
    counter_ = {counter, [this](void* memory) { zeMemFree(context_.get(), memory); }};
    constexpr Word zero = 0;
    CALL(zeCommandListAppendMemoryFill, list_.get(), counter, &zero, sizeof zero, sizeof zero, nullptr, 0,
         nullptr);
    finish();
    CALL(zeKernelSetGroupSize, kernel, 1, 1, 1);
    CALL(zeKernelSetArgumentValue, kernel, 0, sizeof counter, static_cast<const void*>(&counter));
  }

  void finish() {
    CALL(zeCommandListAppendBarrier, list_.get(), event_.get(), 0, nullptr);
    CALL(zeEventHostSynchronize, event_.get(), UINT64_MAX);
    CALL(zeEventHostReset, event_.get());
  }

  Target target_;
  bool finish_each_;
  bool is_in_order_ = false;
  Ledger ledger_{1};
  SharedContext context_;
  Held<_ze_event_pool_handle_t> pool_;
  Held<_ze_event_handle_t> event_;
  Held<_ze_module_handle_t> module_;
  Held<_ze_kernel_handle_t> kernel_;
  Held<void> counter_;
  Held<_ze_command_list_handle_t> list_;
};

#undef CALL

}  // namespace

SidePtr launch(const Device& device) {
  return std::make_unique<ListLaunch>(device, make_context(device), false);
}

SidePtr launch_and_finish(const Device& device) {
  return std::make_unique<ListLaunch>(device, make_context(device), true);
}

SidePtr launch_on_two_threads(const Device& device) {
  const SharedContext context = make_context(device);
  return on_two_threads(std::make_unique<ListLaunch>(device, context, false),
                        std::make_unique<ListLaunch>(device, context, false));
}

}  // namespace capstan::bench::raw::level_zero
