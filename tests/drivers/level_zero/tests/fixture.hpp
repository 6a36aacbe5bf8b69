#pragma once

#include "drivers/control.hpp"

#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#define EXPECT_ZE(call) EXPECT_EQ(call, ZE_RESULT_SUCCESS)

namespace capstan::sim::test {

using List = ze_command_list_handle_t;
using Event = ze_event_handle_t;
using Events = std::vector<Event>;
using Kernel = ze_kernel_handle_t;

// From later specifications than the oldest headers that we build with.
constexpr ze_command_queue_flags_t in_order_flag = 1U << 1;
constexpr std::uint32_t counter_based_pool_stype = 0x00020014;

constexpr std::uint64_t patience_ns = 20'000'000'000;

/// A zeroed structure with its `stype`.
template <class Structure>
Structure typed(ze_structure_type_t stype) {
  Structure structure{};
  structure.stype = stype;
  return structure;
}

/// What one of the functions that are called once for a count and once for the items gives.
template <class Item, class Owner>
std::vector<Item> enumerate(ze_result_t (*get)(Owner, std::uint32_t*, Item*), Owner owner, Item blank = {}) {
  std::uint32_t count = 0;
  EXPECT_ZE(get(owner, &count, nullptr));
  std::vector<Item> items(count, blank);
  EXPECT_ZE(get(owner, &count, items.data()));
  return items;
}

/// A context over the simulated devices, with two lists on the first. What the helpers make is destroyed at
/// the end, when nothing may be left live and no violation untaken.
class LevelZero : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  static bool is_set(const char* variable, std::string_view value);
  static bool is_old_profile() { return is_set("CAPSTAN_SIM_PROFILE", "old"); }
  bool has_extension(const std::string& name) const;
  ze_device_properties_t properties(ze_structure_type_t stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES) const;
  std::vector<ze_command_queue_group_properties_t> queue_groups() const;

  /// The calls named try_ return their status, and leave what they made in one of these.
  struct {
    List list;
    Event event;
    Kernel kernel;
    ze_module_handle_t module;
    void* memory;
  } made{};

  ze_result_t try_list(ze_device_handle_t device, ze_command_queue_flags_t flags = 0,
                       ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
                       std::uint32_t group = 0);
  List make_list(ze_device_handle_t device, ze_command_queue_flags_t flags = 0,
                 ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, std::uint32_t group = 0);

  /// With no devices, the pool serves all.
  ze_event_pool_handle_t make_pool(ze_event_pool_flags_t flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                   std::uint32_t count = 1, std::vector<ze_device_handle_t> serves = {},
                                   const void* next = nullptr);
  ze_result_t try_event(ze_event_pool_handle_t pool, std::uint32_t index,
                        ze_event_scope_flags_t signal_scope = ZE_EVENT_SCOPE_FLAG_HOST);
  Event event_of(ze_event_pool_handle_t pool, ze_event_scope_flags_t signal_scope = ZE_EVENT_SCOPE_FLAG_HOST);
  Event make_event() { return event_of(make_pool()); }
  /// An event for the host to signal. The end of the test does, if the test has not.
  Event make_gate();

  ze_result_t try_allocate(ze_memory_type_t type, std::size_t bytes, const void* next = nullptr,
                           std::size_t device = 0);
  int* allocate(ze_memory_type_t type = ZE_MEMORY_TYPE_DEVICE, std::size_t count = 1, std::size_t device = 0);

  ze_result_t try_module(std::span<const unsigned char> code, ze_module_format_t format,
                         const ze_module_constants_t* constants = nullptr, std::size_t device = 0);
  ze_result_t try_module(const ze_module_desc_t& description, std::size_t device = 0);
  static std::span<const unsigned char> probes_spirv();
  static std::span<const unsigned char> unlinked_spirv();
  ze_result_t try_kernel(ze_module_handle_t module, const char* name);

  /// One of the kernels in probes.cl, in a module of its own, with groups of one work-item.
  Kernel kernel_on(std::size_t device, const char* name);
  template <class... Arguments>
  Kernel make_kernel(const char* name, Arguments... arguments) {
    return with_arguments(kernel_on(0, name), arguments...);
  }
  template <class... Arguments>
  static Kernel with_arguments(Kernel kernel, Arguments... arguments) {
    [[maybe_unused]] std::uint32_t index = 0;
    (set_argument(kernel, index++, sizeof(Arguments), static_cast<const void*>(&arguments)), ...);
    return kernel;
  }
  static void set_argument(Kernel kernel, std::uint32_t index, std::size_t size, const void* value);

  /// Destroys something that a helper made. If that succeeds, the end of the test leaves it alone.
  ze_result_t destroy(const void* handle);

  static ze_result_t launch(List on, Kernel kernel, Event signal = nullptr, Events waits = {},
                            std::uint32_t groups = 1);
  static ze_result_t copy(List on, void* to, const void* from, std::size_t size = sizeof(int),
                          Event signal = nullptr);
  static ze_result_t barrier(List on, Event signal = nullptr, Events waits = {});
  static ze_result_t wait(Event event) { return zeEventHostSynchronize(event, patience_ns); }
  /// Waits for everything in the list, and shows its results to the host.
  ze_result_t finish(List on);

  /// These wait for the list `list` first.
  std::vector<int> read(const int* pointer, std::size_t count);
  int read(const int* pointer) { return read(pointer, 1)[0]; }
  void write(int* pointer, const std::vector<int>& values);

  /// Appends launches 0 to `count - 1`, each followed by `between`, and gives the order in which they ran.
  /// None starts before all are appended.
  std::vector<int> order_of_launches(List on, int count, const std::function<void()>& between = [] {});

  /// Takes the violations, and expects some, all of that rule.
  void expect_rule(int rule);
  /// Expects an error. Violations are taken, and may only be of that rule.
  void expect_refusal(ze_result_t status, int rule);
  void expect_no_violation() { EXPECT_EQ(control->take_violations(), std::vector<std::string>()); }

  Control* control = nullptr;
  ze_driver_handle_t driver = nullptr;
  std::vector<ze_device_handle_t> devices;
  ze_context_handle_t context = nullptr;
  List list = nullptr;
  List other_list = nullptr;

 private:
  ze_result_t own(ze_result_t status, const void* handle, std::function<ze_result_t()> destroyer);
  std::size_t take_violations_of(int rule);

  std::vector<std::pair<const void*, std::function<ze_result_t()>>> owned_;
  std::vector<List> lists_;
  Events gates_;
};

}  // namespace capstan::sim::test
