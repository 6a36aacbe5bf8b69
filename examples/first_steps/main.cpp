// A tour of the API: a device, a kernel, shared memory, a host callback, an event and an error.
#include "squares.cl.hpp"

#include <capstan/capstan.hpp>

#include <iostream>
#include <numeric>

namespace cs = capstan;

int main() try {
  // The best device, unless CAPSTAN_DEVICE asks for another. A queue runs its commands in order.
  const cs::Device device = cs::Device::select();
  const cs::Queue queue{device};

  // capstan_add_kernels() put squares.cl into this executable.
  const cs::Program program = cs::Program::from_embedded(device, kernels::squares);
  const cs::Kernel square = program.kernel("square");

  // The host writes shared memory directly, on any driver, while no command may reach it.
  constexpr int count = 100;
  const cs::Allocation<int> numbers = device.allocate<int>(count, cs::MemoryKind::shared);
  std::iota(numbers.begin(), numbers.end(), 1);

  // Submitting does not wait. The callback runs on the host, after the kernel, and sees what it wrote.
  int sum = 0;
  cs::Event summed;
  queue.launch(square, {.global = {count}}, numbers);
  queue.callback([&] { sum = std::accumulate(numbers.begin(), numbers.end(), 0); }, {.signal = &summed});
  summed.wait();
  std::cout << device.name() << ": the squares of 1 to " << count << " add up to " << sum << '\n';

  // A query that may have no answer returns a Result.
  if (const cs::Result<cs::EventTimes> times = summed.times(); !times) {
    std::cout << "A query with no answer says why: " << times.error().what() << '\n';
  }

  // An operation throws, and a refused one changes nothing.
  try {
    queue.fill(numbers.data(), 0, count + 1);
  } catch (const cs::Error& error) {
    std::cout << "A mistake is refused as " << to_string(error.code()) << ": " << error.what() << '\n';
  }
  queue.finish();

  return sum == count * (count + 1) * (2 * count + 1) / 6 && numbers[0] == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "first_steps: " << error.what() << '\n';
  return 1;
}
