// The queries of specification 1.9, which only newer loaders export.

#include "drivers/level_zero/tests/fixture.hpp"

#include <dlfcn.h>

namespace capstan::sim::test {
namespace {

class Introspection : public LevelZero {
 protected:
  void SetUp() override {
    LevelZero::SetUp();
    if (dlsym(RTLD_DEFAULT, "zeEventGetEventPool") == nullptr) GTEST_SKIP() << "needs a newer loader";
  }

  /// Expects the answer on the current profile, and a refusal on the old one.
  template <class Handle, class Answer>
  static void expect_answer(const char* name, Handle handle, Answer expected) {
    Answer answer{};
    const auto call = reinterpret_cast<ze_result_t (*)(Handle, Answer*)>(dlsym(RTLD_DEFAULT, name));
    EXPECT_EQ(call(handle, &answer) == ZE_RESULT_SUCCESS, !is_old_profile()) << name;
    EXPECT_EQ(answer, is_old_profile() ? Answer{} : expected) << name;
  }
};

TEST_F(Introspection, AListTellsItsContextDeviceAndKind) {
  const List immediate = make_list(devices[1]);
  expect_answer("zeCommandListGetContextHandle", immediate, context);
  expect_answer("zeCommandListGetDeviceHandle", immediate, devices[1]);
  expect_answer("zeCommandListIsImmediate", immediate, ze_bool_t{1});

  const auto description = typed<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  List regular = nullptr;
  EXPECT_ZE(zeCommandListCreate(context, devices[0], &description, &regular));
  expect_answer("zeCommandListIsImmediate", regular, ze_bool_t{0});
  EXPECT_ZE(zeCommandListDestroy(regular));
}

TEST_F(Introspection, AnEventTellsItsPoolAndThatItsContextAndFlags) {
  for (const ze_event_pool_flags_t flags : {0U, 1U, 4U, 5U}) {
    ze_event_pool_handle_t pool = make_pool(flags);
    expect_answer("zeEventGetEventPool", event_of(pool), pool);
    expect_answer("zeEventPoolGetContextHandle", pool, context);
    expect_answer("zeEventPoolGetFlags", pool, flags);
  }
}

TEST_F(LevelZero, DevicesHaveTheirOwnBusAddresses) {
  auto first = typed<ze_pci_ext_properties_t>(ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
  auto second = first;
  EXPECT_ZE(zeDevicePciGetPropertiesExt(devices[0], &first));
  EXPECT_ZE(zeDevicePciGetPropertiesExt(devices[1], &second));
  EXPECT_NE(first.address.bus, second.address.bus);
}

}  // namespace
}  // namespace capstan::sim::test
