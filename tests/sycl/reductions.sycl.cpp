#include "support.hpp"

#include <numeric>

namespace capstan::sycl_test {
namespace {

/// DPC++ makes a reduction of its own kernels, scratch memory and host tasks, by the kind of range and
/// operation.
class Reductions : public Case {};

TEST_F(Reductions, ASumOverARangeAddsToUsm) {
  constexpr std::size_t size = 10'007;
  const Values values = tabulate([](int i) { return i % 17 - 5; }, size);
  const int expected = std::reduce(values.begin(), values.end());
  const Usm<> data = upload(queue, values);
  const Usm<> sum = upload(queue, {1000}, Kind::shared);
  for (int round = 1; round <= 2; ++round) {
    queue
        .parallel_for(sycl::range{size}, sycl::reduction(sum.get(), sycl::plus<>{}),
                      [in = data.get()](sycl::id<1> i, auto& total) { total += in[i]; })
        .wait();
    EXPECT_EQ(sum[0], 1000 + round * expected);
  }
}

TEST_F(Reductions, AnOperationOfTheProgramsOwnReducesIntoABuffer) {
  const Values values = tabulate([](int i) { return i * 89 % 251 - 200; });
  const auto farther = [](int a, int b) { return a * a > b * b ? a : b; };
  sycl::buffer<int> data{values.data(), count};
  sycl::buffer<int> farthest{1};
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor in{data, handler, sycl::read_only};
    handler.parallel_for(
        sycl::nd_range<1>{count, 32},
        sycl::reduction(farthest, handler, 0, farther, sycl::property::reduction::initialize_to_identity{}),
        [=](sycl::nd_item<1> item, auto& result) { result.combine(in[item.get_global_id()]); });
  });
  EXPECT_EQ(contents(farthest), Values{std::reduce(values.begin(), values.end(), 0, farther)});
}

}  // namespace
}  // namespace capstan::sycl_test
