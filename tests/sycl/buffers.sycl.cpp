#include "support.hpp"

#include <algorithm>
#include <array>

namespace capstan::sycl_test {
namespace {

class Buffers : public Case {};

TEST_F(Buffers, TheHostsMemoryGetsTheResultAtTheEnd) {
  for (const sycl::property_list& properties :
       {sycl::property_list{}, {sycl::property::buffer::use_host_ptr{}}}) {
    Values values = all(1);
    {
      sycl::buffer<int> buffer{values.data(), count, properties};
      step(queue, buffer, 2);
      step(queue, buffer, 3);
    }
    EXPECT_EQ(values, ramp(6, 4));
  }
}

TEST_F(Buffers, ConstantHostMemoryIsLeftAlone) {
  const Values values = all(1);
  {
    sycl::buffer<int> buffer{values.data(), count};
    step(queue, buffer, 2);
    EXPECT_EQ(contents(buffer), ramp(2));
  }
  EXPECT_EQ(values, all(1));
}

TEST_F(Buffers, AHostAccessorWithAHostPointerIsThatMemory) {
  Values values = all(1);
  sycl::buffer<int> buffer{values.data(), count, {sycl::property::buffer::use_host_ptr{}}};
  step(queue, buffer, 2);
  const sycl::host_accessor data{buffer, sycl::read_only};
  EXPECT_EQ(&data[0], values.data());
  EXPECT_EQ(values, ramp(2));
}

TEST_F(Buffers, HostAccessorsAndKernelsTakeTurns) {
  sycl::buffer<int> buffer{count};
  for (int turn = 1; turn <= 3; ++turn) {
    for (int& value : sycl::host_accessor{buffer, sycl::write_only, sycl::no_init}) value = turn;
    step(queue, buffer, 10);
    for (int& value : sycl::host_accessor{buffer}) ++value;
    step(queue, buffer, 2);
    EXPECT_EQ(contents(buffer), ramp(20 * turn + 2, 3));
  }
}

TEST_F(Buffers, ARangedAccessorReachesOnlyItsPart) {
  const Values ones = all(1);
  sycl::buffer<int> buffer{ones.data(), count};
  step(queue, buffer, 5, 30, 10);
  sycl::host_accessor{buffer, sycl::range{2}, sycl::id{200}}[1] = 7;
  step(queue, buffer, 1);
  const auto before_last_step = [](int i) {
    if (i == 201) return 7;
    return i >= 30 && i < 40 ? 5 + i - 30 : 1;
  };
  EXPECT_EQ(contents(buffer), tabulate([&](int i) { return before_last_step(i) + i; }));
}

TEST_F(Buffers, SubBuffersShareTheirParentsMemory) {
  const std::size_t half =
      std::max(count, device.get_info<sycl::info::device::mem_base_addr_align>() / 8 / sizeof(int));
  Values ones = all(1, 2 * half);
  sycl::buffer<int> whole{ones.data(), 2 * half};
  sycl::buffer<int> lower{whole, 0, half};
  sycl::buffer<int> upper{whole, half, half};
  step(queue, lower, 2);
  step(queue, upper, 3);
  EXPECT_EQ(contents(upper), ramp(3, 1, half));

  step(queue, whole, 1);
  const int middle = static_cast<int>(half);
  EXPECT_EQ(contents(whole),
            tabulate([=](int i) { return (i < middle ? 2 + i : 3 + i - middle) + i; }, 2 * half));
}

TEST_F(Buffers, RangedFillsAndCopiesReachOnlyTheirPart) {
  const Values source = ramp(100);
  const Values zeros = all(0);
  sycl::buffer<int> from{source.data(), count};
  sycl::buffer<int> to{zeros.data(), count};
  const auto part = [](sycl::buffer<int>& buffer, sycl::handler& handler, std::size_t first) {
    return sycl::accessor{buffer, handler, sycl::range{4}, sycl::id{first}};
  };
  Values read(4);

  queue.submit([&](sycl::handler& handler) { handler.fill(part(to, handler, 1), 9); });
  queue.submit([&](sycl::handler& handler) { handler.copy(source.data(), part(to, handler, 6)); });
  queue.submit([&](sycl::handler& handler) { handler.copy(part(from, handler, 50), part(to, handler, 11)); });
  queue.submit([&](sycl::handler& handler) { handler.copy(part(to, handler, 8), read.data()); }).wait();

  Values expected{0, 9, 9, 9, 9, 0, 100, 101, 102, 103, 0, 150, 151, 152, 153};
  expected.resize(count);
  EXPECT_EQ(contents(to), expected);
  EXPECT_EQ(read, (Values{102, 103, 0, 150}));
}

TEST_F(Buffers, ABoxIsCopiedInBetweenAndOut) {
  const sycl::range box{2, 2, 3};
  const Values packed = ramp(1, 1, box.size());
  Values grid = all(0);
  Values read(box.size());
  {
    sycl::buffer<int, 3> first{sycl::range{3, 5, 7}};
    sycl::buffer<int, 3> second{grid.data(), sycl::range{4, 8, 8}};
    const auto in_first = [&](sycl::handler& handler) {
      return sycl::accessor{first, handler, box, sycl::id{1, 2, 3}};
    };
    const auto in_second = [&](sycl::handler& handler) {
      return sycl::accessor{second, handler, box, sycl::id{2, 5, 1}};
    };
    queue.submit([&](sycl::handler& handler) { handler.copy(packed.data(), in_first(handler)); });
    queue.submit([&](sycl::handler& handler) { handler.copy(in_first(handler), in_second(handler)); });
    queue.submit([&](sycl::handler& handler) { handler.copy(in_second(handler), read.data()); }).wait();
  }
  Values expected = all(0);
  for (std::size_t i = 0; i < box.size(); ++i) {
    expected[(2 + i / 6) * 64 + (5 + i / 3 % 2) * 8 + 1 + i % 3] = packed[i];
  }
  EXPECT_EQ(grid, expected);
  EXPECT_EQ(read, packed);
}

TEST_F(Buffers, AccessorsOrderTheWorkOfOutOfOrderQueues) {
  std::array queues{make_queue(device), make_queue(device)};
  const Values ones = all(1);
  sycl::buffer<int> buffer{ones.data(), count};
  step(queues[0], buffer, 2);
  step(queues[1], buffer, 3);
  step(queues[0], buffer, 5);
  EXPECT_EQ(contents(buffer), ramp(30, 21));
}

TEST_F(Buffers, ABufferMovesBetweenContexts) {
  sycl::queue elsewhere{sycl::context{device}, device};
  const Values ones = all(1);
  sycl::buffer<int> buffer{ones.data(), count};
  step(queue, buffer, 2);
  elsewhere.submit(
      [&](sycl::handler& handler) { handler.fill(sycl::accessor{buffer, handler, sycl::range{1}}, 50); });
  step(queue, buffer, 3);
  EXPECT_EQ(contents(buffer), tabulate([](int i) { return i == 0 ? 150 : 6 + 4 * i; }));
}

class BuffersOnTwoDevices : public TwoDevices {};

TEST_F(BuffersOnTwoDevices, ABufferFollowsTheKernels) {
  Values values = all(1);
  {
    sycl::buffer<int> buffer{values.data(), count};
    step(queue, buffer, 2);
    step(other_queue, buffer, 3);
    EXPECT_EQ(contents(buffer), ramp(6, 4));
    step(queue, buffer, 5);
    step(other_queue, buffer, 1, 0, 1);
  }
  EXPECT_EQ(values, ramp(30, 21));
}

}  // namespace
}  // namespace capstan::sycl_test
