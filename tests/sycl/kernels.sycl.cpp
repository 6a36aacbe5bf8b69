#include "support.hpp"

#include <array>
#include <cstdint>

namespace capstan::sycl_test {
namespace {

class Kernels : public Case {};

TEST_F(Kernels, ThreeDimensionsKeepTheirOrder) {
  const Usm<> data = allocate(queue, Kind::device);
  queue.parallel_for(sycl::nd_range<3>{{4, 8, 8}, {1, 2, 4}}, [out = data.get()](sycl::nd_item<3> item) {
    const std::size_t groups = item.get_group(0) * 100 + item.get_group(1) * 10 + item.get_group(2);
    out[item.get_global_linear_id()] =
        static_cast<int>(groups * 100 + item.get_local_id(1) * 10 + item.get_local_id(2));
  });
  const auto expected = [](int i) {
    const int y = i / 8 % 8;
    const int x = i % 8;
    return (i / 64 * 100 + y / 2 * 10 + x / 4) * 100 + y % 2 * 10 + x % 4;
  };
  EXPECT_EQ(download(queue, data.get()), tabulate(expected));
}

TEST_F(Kernels, ArgumentsOfEveryShapeArriveAtEachLaunch) {
  struct Mixed {
    char small;
    std::int64_t large;
    std::array<short, 3> several;
  };
  const Usm<> data = allocate(queue, Kind::device, 10);
  const auto launch = [&](int* out, const int* optional, Mixed mixed, float real, bool flag) {
    queue.single_task([=] {
      out[0] = optional == nullptr ? -1 : *optional;
      out[1] = mixed.small + mixed.several[2];
      out[2] = static_cast<int>(mixed.large >> 32);
      out[3] = static_cast<int>(real * 2);
      out[4] = flag ? 1 : 0;
    });
  };
  launch(data.get(), nullptr, {1, std::int64_t{7} << 32, {0, 0, 300}}, 2.5F, true);
  launch(data.get() + 5, data.get() + 2, {}, 0, false);
  EXPECT_EQ(download(queue, data.get(), 10), (Values{-1, 301, 7, 5, 1, 7, 0, 0, 0, 0}));
}

TEST_F(Kernels, ARangeMayBeEmptyOrPrime) {
  const Usm<> data = upload(queue, all(1));
  step(queue, data.get(), 100, {}, 0).wait();
  step(queue, data.get(), 2, {}, 251);
  EXPECT_EQ(download(queue, data.get()), tabulate([](int i) { return i < 251 ? 2 + i : 1; }));
}

}  // namespace
}  // namespace capstan::sycl_test
