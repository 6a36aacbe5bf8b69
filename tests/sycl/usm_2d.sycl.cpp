#include "support.hpp"

namespace capstan::sycl_test {
namespace {

/// Rectangles of 5 by 3 elements, in memory whose rows have 16.
class Usm2d : public Case {
 protected:
  static constexpr int pitch = 16;
  static constexpr int width = 5;
  static constexpr int height = 3;
  static constexpr int corner = 2 * pitch + 4;

  /// Zeros, but for `inside(x, y)` in the rectangle at `corner`.
  template <class Inside>
  static Values with_rectangle(Inside inside) {
    Values values = all(0);
    int* origin = &values[corner];
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) origin[y * pitch + x] = inside(x, y);
    }
    return values;
  }
};

TEST_F(Usm2d, AFillLeavesTheRestOfEachRow) {
  const Usm<> data = upload(queue, all(0));
  queue.ext_oneapi_fill2d(data.get() + corner, pitch, 42, width, height);
  EXPECT_EQ(download(queue, data.get()), with_rectangle([](int, int) { return 42; }));
}

TEST_F(Usm2d, AMemsetLeavesTheRestOfEachRow) {
  const Usm<> data = upload(queue, all(0), Kind::shared);
  queue.ext_oneapi_memset2d(data.get() + corner, pitch * sizeof(int), 2, width * sizeof(int), height).wait();
  EXPECT_EQ(seen_at(data.get()), with_rectangle([](int, int) { return 0x02020202; }));
}

TEST_F(Usm2d, ACopyChangesThePitchToTheDeviceWithinItAndBack) {
  SKIP_ON_STOCK("has no 2D copy to or from the host");
  const Values packed = ramp(1, 1, std::size_t{width} * height);
  const Usm<> first = allocate(queue, Kind::device);
  const Usm<> second = upload(queue, all(0));
  Values result = all(0);
  const Values expected = with_rectangle([](int x, int y) { return 1 + y * width + x; });

  queue.ext_oneapi_copy2d(packed.data(), width, first.get(), 7, width, height);
  queue.ext_oneapi_copy2d(first.get(), 7, second.get() + corner, pitch, width, height);
  queue.ext_oneapi_copy2d(second.get() + corner, pitch, result.data() + corner, pitch, width, height).wait();
  EXPECT_EQ(result, expected);
  EXPECT_EQ(download(queue, second.get()), expected);
}

}  // namespace
}  // namespace capstan::sycl_test
