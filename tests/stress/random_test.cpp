// A seed fixes each thread's choices but not how the threads interleave, so every fourth program has one.
// --gtest_random_seed=S starts at seed S.
#include "random_user.hpp"
#include "scale.hpp"
#include "support/fixture.hpp"

#include <cstdio>

namespace capstan::stress {
namespace {

class RandomPrograms : public testing::Test, public DriverAudit {
 protected:
  /// The selected device and a peer in one context, the same hardware in two more, and another backend's.
  RandomPrograms() {
    benches_.emplace_back(fresh_device());
    benches_.emplace_back(fresh_device());
    const std::vector<Device> pair = fresh_pair();
    for (const Device& device : pair) benches_.emplace_back(device);
    if (!pair.empty() && pair[0].peer_support(pair[1]).access) pair[0].enable_peer_access(pair[1]);
    for (const Device& device : Device::all()) {
      if (device.backend() == benches_.front().device.backend()) continue;
      benches_.emplace_back(Context{device}.devices().front());
      break;
    }
  }

  /// Gives the number of commands.
  std::uint64_t run_program(unsigned seed) {
    constexpr unsigned steps = 480;
    const unsigned threads = 1 + seed % 4;
    World world{.unrestricted = benches_.front(), .benches = {}};
    for (Workbench& bench : benches_) {
      world.benches.push_back(&bench);
      for (int lane = 0; lane < 3; ++lane) world.lanes.push_back({bench});
    }
    RandomUser host{world, ~seed};
    while (world.buffers.size() < 12) host.renew(world.buffers.emplace_back());

    on_threads(threads, [&](unsigned thread) {
      RandomUser user{world, 4 * seed + thread};
      for (unsigned step = 0; step < steps / threads; ++step) user.step();
    });
    for (Buffer& buffer : world.buffers) host.check(buffer);
    for (const Workbench& bench : benches_) bench.device.finish();
    return world.commands;
  }

 private:
  std::deque<Workbench> benches_;
};

TEST_F(RandomPrograms, ManyQueuesThreadsAndDevicesMatchASequentialModel) {
  const auto first = static_cast<unsigned>(std::max(GTEST_FLAG_GET(random_seed), 1));
  std::uint64_t commands = 0;
  unsigned programs = 0;
  for (; programs < 20 * scale() && !HasFailure(); ++programs) {
    // A crash or a hang prints no trace.
    std::fprintf(stderr, "seed %u\n", first + programs);
    commands += run_program(first + programs);
  }
  std::printf("%u programs, %ju commands\n", programs, std::uintmax_t{commands});
}

}  // namespace
}  // namespace capstan::stress
