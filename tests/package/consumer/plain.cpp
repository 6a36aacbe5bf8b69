// Needs no build system. Fills memory on the selected device, and says why other backends cannot serve.
#include <capstan/capstan.hpp>

#include <algorithm>
#include <iostream>

int main() try {
  const capstan::Device device = capstan::Device::select();
  const auto values = device.allocate<int>(64, capstan::MemoryKind::shared);
  const capstan::Queue queue{device};
  queue.fill(values.data(), 7, values.size());
  queue.finish();

  for (const capstan::UnusableDevice& each : capstan::Device::unusable()) {
    std::cout << to_string(each.backend) << ": " << each.reason << '\n';
  }
  std::cout << std::ranges::count(values, 7) << " values are right\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
