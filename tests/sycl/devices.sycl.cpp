#include "support.hpp"

namespace capstan::sycl_test {
namespace {

class Devices : public Case {};

TEST_F(Devices, EachDescribesItself) {
  namespace info = sycl::info::device;
  for (const sycl::device& each : sycl::device::get_devices()) {
    EXPECT_NE(each.get_info<info::name>(), "");
    EXPECT_NE(each.get_info<info::vendor>(), "");
    EXPECT_NE(each.get_info<info::driver_version>(), "");
    EXPECT_NE(each.is_cpu(), each.is_gpu());
    EXPECT_GE(each.get_info<info::max_compute_units>(), 1U);
    EXPECT_GE(each.get_info<info::local_mem_size>(), 32U * 1024);
    EXPECT_GE(each.get_info<info::global_mem_size>(), each.get_info<info::max_mem_alloc_size>());
    EXPECT_GE(each.get_info<info::max_work_group_size>(), each.get_info<info::max_work_item_sizes<3>>()[2]);
    for (const sycl::aspect aspect :
         {sycl::aspect::usm_device_allocations, sycl::aspect::usm_host_allocations,
          sycl::aspect::usm_shared_allocations, sycl::aspect::queue_profiling}) {
      EXPECT_TRUE(each.has(aspect)) << static_cast<int>(aspect);
    }
  }
}

TEST_F(Devices, TheListOfAspectsAgreesWithAskingForEach) {
  const std::vector<sycl::aspect> aspects = device.get_info<sycl::info::device::aspects>();
  EXPECT_FALSE(aspects.empty());
  for (const sycl::aspect aspect : aspects) EXPECT_TRUE(device.has(aspect)) << static_cast<int>(aspect);
}

class AbsentFeatures : public Case {
 protected:
  void SetUp() override { SKIP_ON_STOCK("has some of them"); }
};

TEST_F(AbsentFeatures, TheyAreReportedAsAbsent) {
  for (const sycl::aspect aspect :
       {sycl::aspect::ext_intel_legacy_image, sycl::aspect::ext_oneapi_bindless_images,
        sycl::aspect::ext_oneapi_external_memory_import, sycl::aspect::ext_oneapi_virtual_mem,
        sycl::aspect::ext_oneapi_graph, sycl::aspect::ext_oneapi_limited_graph}) {
    EXPECT_FALSE(device.has(aspect)) << static_cast<int>(aspect);
  }
}

TEST_F(AbsentFeatures, UsingOneThrowsAndTheQueueGoesOn) {
  const experimental::image_descriptor image{{4, 4}, 4, sycl::image_channel_type::fp32};
  EXPECT_NE(error_of([&] { experimental::alloc_image_mem(image, queue); }), sycl::errc::success);
  EXPECT_EQ(error_of([&] { experimental::reserve_virtual_mem(1 << 21, context); }),
            sycl::errc::feature_not_supported);
  EXPECT_NE(error_of([&] { experimental::command_graph{queue}; }), sycl::errc::success);
  EXPECT_EQ(download(queue, upload(queue, ramp(0)).get()), ramp(0));
}

}  // namespace
}  // namespace capstan::sycl_test
