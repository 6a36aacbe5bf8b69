#include "support.hpp"

#include <algorithm>

namespace capstan::sycl_test {
namespace {

class SubGroups : public Case {};

TEST_F(SubGroups, TheirItemsReduceAndExchangeValues) {
  const std::vector<std::size_t> sizes = device.get_info<sycl::info::device::sub_group_sizes>();
  if (device.get_info<sycl::info::device::max_num_sub_groups>() == 0) GTEST_SKIP() << "needs sub-groups";

  const Usm<> data = allocate(queue, Kind::device, 3 * count);
  queue.parallel_for(sycl::nd_range<1>{count, 64}, [out = data.get()](sycl::nd_item<1> item) {
    const sycl::sub_group group = item.get_sub_group();
    const std::size_t i = item.get_global_id(0);
    out[i] = static_cast<int>(group.get_local_linear_range());
    out[count + i] = sycl::group_broadcast(group, static_cast<int>(i));
    out[2 * count + i] = sycl::reduce_over_group(group, static_cast<int>(i), sycl::plus<>{});
  });

  const int size = download(queue, data.get(), 1).front();
  ASSERT_GT(size, 0);
  EXPECT_NE(std::ranges::find(sizes, static_cast<std::size_t>(size)), sizes.end()) << size;
  EXPECT_EQ(download(queue, data.get()), all(size));
  EXPECT_EQ(download(queue, data.get() + count), tabulate([=](int i) { return i / size * size; }));
  EXPECT_EQ(download(queue, data.get() + 2 * count),
            tabulate([=](int i) { return i / size * size * size + size * (size - 1) / 2; }));
}

}  // namespace
}  // namespace capstan::sycl_test
