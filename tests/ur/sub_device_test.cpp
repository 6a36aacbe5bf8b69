#include "support/contract.hpp"

namespace capstan::ur_test {
namespace {

class SubDevices : public Contract {
 protected:
  using Part = Owned<ur_device_handle_t, urDeviceRelease>;

  void SetUp() override {
    const auto schemes =
        info_list<ur_device_partition_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_SUPPORTED_PARTITIONS);
    if (schemes.empty()) GTEST_SKIP() << "needs a device that can be partitioned";
    finest.type = schemes.front();
    if (finest.type == UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) {
      finest.value.affinity_domain = UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA;
    } else {
      finest.value.count = 1;
    }
  }

  ur_result_t partition(const ur_device_partition_property_t& how, uint32_t room, ur_device_handle_t* parts,
                        uint32_t* total) const {
    const ur_device_partition_properties_t properties{UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES, nullptr,
                                                      &how, 1};
    const ur_result_t result = urDevicePartition(device, &properties, room, parts, total);
    for (uint32_t i = 0; i < room; ++i) Session::excuse(parts[i]);
    return result;
  }

  Part first_part() const {
    Part part;
    ok(partition(finest, 1, part.out(), nullptr));
    return part;
  }

  ur_device_partition_property_t finest{};
};

TEST_F(SubDevices, AreCountedAndDescribeThemselves) {
  uint32_t total = 0;
  ok(partition(finest, 0, nullptr, &total));
  EXPECT_GT(total, 0U);
  EXPECT_LE(total, info<uint32_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES));

  const Part part = first_part();
  EXPECT_EQ(info<ur_device_handle_t>(urDeviceGetInfo, part, UR_DEVICE_INFO_PARENT_DEVICE), device);
  EXPECT_EQ(info<ur_platform_handle_t>(urDeviceGetInfo, part, UR_DEVICE_INFO_PLATFORM), Session::platform);
  EXPECT_EQ(info<ur_device_partition_property_t>(urDeviceGetInfo, part, UR_DEVICE_INFO_PARTITION_TYPE).type,
            finest.type);
  EXPECT_EQ(total * info<uint32_t>(urDeviceGetInfo, part, UR_DEVICE_INFO_MAX_COMPUTE_UNITS),
            info<uint32_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS));
  expect_counted(part.get(), urDeviceRetain, urDeviceRelease, urDeviceGetInfo,
                 UR_DEVICE_INFO_REFERENCE_COUNT);
}

TEST_F(SubDevices, CannotHaveMoreUnitsThanTheWhole) {
  if (finest.type == UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) GTEST_SKIP() << "needs partitions by size";
  ur_device_partition_property_t too_many = finest;
  too_many.value.count = info<uint32_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS) + 1;
  uint32_t total = 0;
  EXPECT_EQ(partition(too_many, 0, nullptr, &total), UR_RESULT_ERROR_INVALID_DEVICE_PARTITION_COUNT);
}

TEST_F(SubDevices, RunKernelsInAContextWithTheirParent) {
  const Part part = first_part();
  context = make_context(std::array{device, part.get()});
  queue = make_queue(0, part);
  EXPECT_EQ(info<ur_device_handle_t>(urQueueGetInfo, queue, UR_QUEUE_INFO_DEVICE), part.get());
  const Buffer values = make_buffer(Words(count, 1));
  launch(queue, make_step(values, 1));
  EXPECT_EQ(read(values), Words(count, 4));
}

// SYCL compares devices by their handles.
TEST_F(SubDevices, AreTheSameHandleWhenImported) {
  Part part = first_part();
  ur_native_handle_t native = 0;
  ok(urDeviceGetNativeHandle(part, &native));
  std::array<Part, 2> imports;
  for (Part& imported : imports) {
    ok(urDeviceCreateWithNativeHandle(native, Session::adapter, nullptr, imported.out()));
    Session::excuse(imported);
    EXPECT_EQ(imported.get(), part.get());
  }
  part.reset();
  EXPECT_EQ(info<uint32_t>(urDeviceGetInfo, imports[0], UR_DEVICE_INFO_REFERENCE_COUNT), 2U);
}

}  // namespace
}  // namespace capstan::ur_test
