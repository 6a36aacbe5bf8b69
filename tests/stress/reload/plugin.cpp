#include <capstan/capstan.hpp>

#include <atomic>
#include <cstdio>

/// Takes `value` through a device, and gives twice that, or 0 if something fails. It starts Capstan's
/// threads, and leaves them a dropped queue to end.
extern "C" unsigned use_capstan(unsigned value) try {
  using namespace capstan;
  std::atomic<std::size_t> activities = 0;
  const Subscription subscription{[&](std::span<const Activity> batch) { activities += batch.size(); }};
  const Device device = Context{Device::select()}.devices().front();
  const Queue queue{device};
  const auto shared = device.allocate<unsigned>(1, MemoryKind::shared);
  const Temporary<unsigned> scratch{1, queue};
  unsigned result = 0;
  queue.fill(shared.data(), value, 1);
  queue.callback([&] { shared[0] *= 2; });
  queue.copy(scratch.data(), shared.data(), 1);
  queue.copy(&result, scratch.data(), 1);
  queue.finish();
  subscription.flush();
  queue.fill(scratch.data(), 0, 1);
  return activities != 0 ? result : 0;
} catch (const capstan::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 0;
}
