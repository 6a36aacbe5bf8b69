#include "drivers/level_zero/tests/fixture.hpp"

#include "probes.cl.hpp"
#include "unlinked.cl.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace capstan::sim::test {

void LevelZero::SetUp() {
  ASSERT_EQ(zeInit(ZE_INIT_FLAG_GPU_ONLY), ZE_RESULT_SUCCESS) << "run this with scripts/with level-zero";
  std::uint32_t count = 1;
  ASSERT_EQ(zeDriverGet(&count, &driver), ZE_RESULT_SUCCESS);
  control = Control::find(Api::level_zero);
  ASSERT_NE(control, nullptr) << "run this with scripts/with level-zero";
  devices = enumerate(zeDeviceGet, driver);
  const auto description = typed<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  ASSERT_EQ(zeContextCreate(driver, &description, &context), ZE_RESULT_SUCCESS);
  own(ZE_RESULT_SUCCESS, context, [this] { return zeContextDestroy(context); });
  list = make_list(devices[0]);
  other_list = make_list(devices[0]);
}

void LevelZero::TearDown() {
  if (control == nullptr) return;
  control->clear_failures();
  for (Event gate : gates_) zeEventHostSignal(gate);
  // Lists go first, and may have failed on purpose.
  for (List each : std::exchange(lists_, {})) {
    finish(each);
    EXPECT_ZE(destroy(each));
  }
  for (; !owned_.empty(); owned_.pop_back()) EXPECT_ZE(owned_.back().second());
  control->restore_device();
  expect_no_violation();
  EXPECT_EQ(control->live_objects().describe(), "nothing");
}

bool LevelZero::is_set(const char* variable, std::string_view value) {
  const char* setting = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return setting != nullptr && setting == value;
}

bool LevelZero::has_extension(const std::string& name) const {
  return std::ranges::any_of(enumerate(zeDriverGetExtensionProperties, driver),
                             [&](const auto& extension) { return extension.name == name; });
}

ze_device_properties_t LevelZero::properties(ze_structure_type_t stype) const {
  auto answer = typed<ze_device_properties_t>(stype);
  EXPECT_ZE(zeDeviceGetProperties(devices[0], &answer));
  return answer;
}

std::vector<ze_command_queue_group_properties_t> LevelZero::queue_groups() const {
  return enumerate(
      zeDeviceGetCommandQueueGroupProperties, devices[0],
      typed<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES));
}

ze_result_t LevelZero::try_list(ze_device_handle_t device, ze_command_queue_flags_t flags,
                                ze_command_queue_mode_t mode, std::uint32_t group) {
  auto description = typed<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  description.ordinal = group;
  description.flags = flags;
  description.mode = mode;
  const ze_result_t status = zeCommandListCreateImmediate(context, device, &description, &made.list);
  if (status == ZE_RESULT_SUCCESS) lists_.push_back(made.list);
  return own(status, made.list, [handle = made.list] { return zeCommandListDestroy(handle); });
}

List LevelZero::make_list(ze_device_handle_t device, ze_command_queue_flags_t flags,
                          ze_command_queue_mode_t mode, std::uint32_t group) {
  EXPECT_ZE(try_list(device, flags, mode, group));
  return made.list;
}

ze_event_pool_handle_t LevelZero::make_pool(ze_event_pool_flags_t flags, std::uint32_t count,
                                            std::vector<ze_device_handle_t> serves, const void* next) {
  const ze_event_pool_desc_t description{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, next, flags, count};
  ze_event_pool_handle_t pool = nullptr;
  const ze_result_t status = zeEventPoolCreate(
      context, &description, static_cast<std::uint32_t>(serves.size()), serves.data(), &pool);
  EXPECT_ZE(own(status, pool, [pool] { return zeEventPoolDestroy(pool); }));
  return pool;
}

ze_result_t LevelZero::try_event(ze_event_pool_handle_t pool, std::uint32_t index,
                                 ze_event_scope_flags_t signal_scope) {
  const ze_event_desc_t description{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index, signal_scope, 0};
  const ze_result_t status = zeEventCreate(pool, &description, &made.event);
  return own(status, made.event, [handle = made.event] { return zeEventDestroy(handle); });
}

Event LevelZero::event_of(ze_event_pool_handle_t pool, ze_event_scope_flags_t signal_scope) {
  EXPECT_ZE(try_event(pool, 0, signal_scope));
  return made.event;
}

Event LevelZero::make_gate() { return gates_.emplace_back(make_event()); }

ze_result_t LevelZero::try_allocate(ze_memory_type_t type, std::size_t bytes, const void* next,
                                    std::size_t device) {
  const ze_device_mem_alloc_desc_t on_device{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, next, 0, 0};
  const ze_host_mem_alloc_desc_t on_host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                         type == ZE_MEMORY_TYPE_HOST ? next : nullptr, 0};
  constexpr std::size_t alignment = 1024;
  const auto call = [&] {
    if (type == ZE_MEMORY_TYPE_HOST) return zeMemAllocHost(context, &on_host, bytes, alignment, &made.memory);
    if (type == ZE_MEMORY_TYPE_SHARED) {
      return zeMemAllocShared(context, &on_device, &on_host, bytes, alignment, devices[device], &made.memory);
    }
    return zeMemAllocDevice(context, &on_device, bytes, alignment, devices[device], &made.memory);
  };
  const ze_result_t status = call();
  return own(status, made.memory, [this, pointer = made.memory] { return zeMemFree(context, pointer); });
}

int* LevelZero::allocate(ze_memory_type_t type, std::size_t count, std::size_t device) {
  EXPECT_ZE(try_allocate(type, count * sizeof(int), nullptr, device));
  return static_cast<int*>(made.memory);
}

ze_result_t LevelZero::try_module(std::span<const unsigned char> code, ze_module_format_t format,
                                  const ze_module_constants_t* constants, std::size_t device) {
  return try_module(
      {ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, format, code.size(), code.data(), nullptr, constants}, device);
}

ze_result_t LevelZero::try_module(const ze_module_desc_t& description, std::size_t device) {
  const ze_result_t status = zeModuleCreate(context, devices[device], &description, &made.module, nullptr);
  return own(status, made.module, [handle = made.module] { return zeModuleDestroy(handle); });
}

std::span<const unsigned char> LevelZero::probes_spirv() { return kernels::probes.spirv; }

std::span<const unsigned char> LevelZero::unlinked_spirv() { return kernels::unlinked.spirv; }

ze_result_t LevelZero::try_kernel(ze_module_handle_t module, const char* name) {
  const ze_kernel_desc_t description{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name};
  const ze_result_t status = zeKernelCreate(module, &description, &made.kernel);
  if (status == ZE_RESULT_SUCCESS) {
    EXPECT_ZE(zeKernelSetGroupSize(made.kernel, 1, 1, 1));
  }
  return own(status, made.kernel, [handle = made.kernel] { return zeKernelDestroy(handle); });
}

Kernel LevelZero::kernel_on(std::size_t device, const char* name) {
  EXPECT_ZE(try_module(probes_spirv(), ZE_MODULE_FORMAT_IL_SPIRV, nullptr, device));
  EXPECT_ZE(try_kernel(made.module, name));
  return made.kernel;
}

void LevelZero::set_argument(Kernel kernel, std::uint32_t index, std::size_t size, const void* value) {
  EXPECT_ZE(zeKernelSetArgumentValue(kernel, index, size, value));
}

ze_result_t LevelZero::own(ze_result_t status, const void* handle, std::function<ze_result_t()> destroyer) {
  if (status == ZE_RESULT_SUCCESS) owned_.emplace_back(handle, std::move(destroyer));
  return status;
}

ze_result_t LevelZero::destroy(const void* handle) {
  const auto found = std::ranges::find(owned_, handle, [](const auto& entry) { return entry.first; });
  const ze_result_t status = found->second();
  if (status == ZE_RESULT_SUCCESS) {
    owned_.erase(found);
    std::erase(lists_, handle);
    std::erase(gates_, handle);
  }
  return status;
}

ze_result_t LevelZero::launch(List on, Kernel kernel, Event signal, Events waits, std::uint32_t groups) {
  const ze_group_count_t count{groups, 1, 1};
  return zeCommandListAppendLaunchKernel(on, kernel, &count, signal, static_cast<std::uint32_t>(waits.size()),
                                         waits.data());
}

ze_result_t LevelZero::copy(List on, void* to, const void* from, std::size_t size, Event signal) {
  return zeCommandListAppendMemoryCopy(on, to, from, size, signal, 0, nullptr);
}

ze_result_t LevelZero::barrier(List on, Event signal, Events waits) {
  return zeCommandListAppendBarrier(on, signal, static_cast<std::uint32_t>(waits.size()), waits.data());
}

ze_result_t LevelZero::finish(List on) {
  if (zeContextGetStatus(context) != ZE_RESULT_SUCCESS) return ZE_RESULT_ERROR_DEVICE_LOST;
  Event done = make_event();
  const ze_result_t status = barrier(on, done);
  return status == ZE_RESULT_SUCCESS ? wait(done) : status;
}

std::vector<int> LevelZero::read(const int* pointer, std::size_t count) {
  std::vector<int> values(count, -1);
  EXPECT_ZE(barrier(list));
  EXPECT_ZE(copy(list, values.data(), pointer, count * sizeof(int)));
  EXPECT_ZE(finish(list));
  return values;
}

void LevelZero::write(int* pointer, const std::vector<int>& values) {
  EXPECT_ZE(barrier(list));
  EXPECT_ZE(copy(list, pointer, values.data(), values.size() * sizeof(int)));
  EXPECT_ZE(finish(list));
}

std::vector<int> LevelZero::order_of_launches(List on, int count, const std::function<void()>& between) {
  const auto entries = static_cast<std::size_t>(count);
  int* log = allocate(ZE_MEMORY_TYPE_DEVICE, entries + 1);
  write(log, {0});
  Kernel record = make_kernel("record");
  Event gate = make_gate();
  Event done = make_event();
  EXPECT_ZE(barrier(on, nullptr, {gate}));
  for (int id = 0; id < count; ++id) {
    EXPECT_ZE(launch(on, with_arguments(record, log, id)));
    between();
  }
  EXPECT_ZE(barrier(on, done));
  EXPECT_ZE(zeEventHostSignal(gate));
  EXPECT_ZE(wait(done));
  EXPECT_EQ(read(log), count);
  return read(log + 1, entries);
}

std::size_t LevelZero::take_violations_of(int rule) {
  const std::vector<std::string> violations = control->take_violations();
  for (const std::string& violation : violations) {
    EXPECT_NE(violation.find("rule " + std::to_string(rule) + ":"), std::string::npos) << violation;
  }
  return violations.size();
}

void LevelZero::expect_rule(int rule) {
  EXPECT_GT(take_violations_of(rule), 0U) << "breaking rule " << rule << " went unnoticed";
}

void LevelZero::expect_refusal(ze_result_t status, int rule) {
  EXPECT_GT(status, ZE_RESULT_NOT_READY) << "breaking rule " << rule << " gave no error";
  take_violations_of(rule);
}

}  // namespace capstan::sim::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (!kernels::probes.spirv.empty()) return RUN_ALL_TESTS();
  std::puts("skipped: the build made no SPIR-V");
  return 77;
}
