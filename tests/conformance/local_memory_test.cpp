// Launches that take all of the local memory, which some drivers do not give to arguments.
#include "regions.cl.hpp"
#include "support/fixture.hpp"
#include "support/gates.hpp"

namespace capstan::conformance {
namespace {

class LocalMemories : public Case {
 protected:
  static constexpr std::size_t items = 128;

  void SetUp() override {
    Case::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    if (!runs_embedded_spirv(device)) GTEST_SKIP() << needs_spirv;
    regions = Program::from_spirv(device, std::as_bytes(kernels::regions.spirv)).kernel("fill_regions");
  }

  /// Intel's GPUs give arguments whole KiB.
  [[nodiscard]] std::size_t room_within(std::uint64_t limit) const {
    const DeviceProperties& is = device.properties();
    const std::size_t step = is.type == DeviceType::gpu && is.vendor_id == 0x8086 ? 1024 : 1;
    return (limit - regions->properties().local_memory_bytes) / step * step;
  }

  /// The second argument has all that the first leaves of `bytes`.
  void launch(Word* wrong, std::size_t first, std::size_t bytes, const void* unread = nullptr) const {
    const auto words = [](std::size_t size) { return static_cast<Word>(size / sizeof(Word)); };
    queue.launch(*regions, {.global = items, .local = 64, .foreign_pointers = true}, wrong,
                 LocalMemory{first}, words(first), LocalMemory{bytes - first}, words(bytes - first),
                 Argument::pointer(unread));
  }

  std::optional<Kernel> regions;
};

TEST_F(LocalMemories, ArgumentsMayHaveAllThatTheKernelLeaves) {
  const std::size_t usual = room_within(device.properties().local_memory_bytes);
  const std::size_t most = room_within(device.properties().extended_local_memory_bytes);
  ASSERT_GE(most, usual);
  // From one launch to the next, the second argument moves, and the kernel's build may change.
  const std::pair<std::size_t, std::size_t> sizes[] = {{128, usual}, {4096, usual}, {4096, usual - 4},
                                                       {4096, 8192}, {256, most},   {8192, most},
                                                       {128, 256},   {128, usual}};
  for (const bool is_held : {false, true}) {
    const auto wrong = make_words(MemoryKind::shared, 9, std::size(sizes) * items);
    std::optional<Hold> hold;
    if (is_held) hold.emplace(queue, Obstacle::callback);
    for (std::size_t index = 0; index < std::size(sizes); ++index) {
      launch(&wrong[index * items], sizes[index].first, sizes[index].second,
             index == 1 ? static_cast<const void*>(this) : nullptr);
    }
    hold.reset();
    queue.finish();
    EXPECT_TRUE(all_are(wrong, 0));
  }
}

TEST_F(LocalMemories, OneWordMoreIsRefusedAtOnceAndHarmsNoLaterLaunch) {
  const std::size_t most = room_within(device.properties().extended_local_memory_bytes);
  const auto wrong = make_words(MemoryKind::shared, 9, 2 * items);
  {
    const Hold hold{queue, Obstacle::callback};
    launch(wrong.data(), 128, most);
    EXPECT_ERROR(Errc::invalid_argument, launch(wrong.data(), 256, most + sizeof(Word)));
    launch(&wrong[items], 256, most);
  }
  queue.finish();
  EXPECT_TRUE(all_are(wrong, 0));
}

TEST_F(LocalMemories, ALaunchThatTheDriversRoundingTakesPastTheLimitIsRefusedByCapstan) {
  const Kernel few = regions->program().kernel("beside_a_few_words");
  const LocalMemory rest{device.properties().local_memory_bytes - few.properties().local_memory_bytes};
  const auto sums = make_words(MemoryKind::shared, 0, 64);
  try {
    queue.launch(few, {.global = 64, .local = 64}, sums, rest);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), Errc::invalid_argument) << error.what();
    queue.launch(few, {.global = 64, .local = 64}, sums, LocalMemory{rest.bytes / 1024 * 1024});
  }
  queue.finish();
  EXPECT_TRUE(all_are(sums, 3));
}

TEST_F(LocalMemories, AChainOfSuchLaunchesRunsInAGraph) {
  constexpr std::size_t links = 8;
  const std::size_t usual = room_within(device.properties().local_memory_bytes);
  const auto wrong = make_words(MemoryKind::shared, 9, links * items);
  const Graph graph;
  queue.begin_capture(graph);
  for (std::size_t link = 0; link < links; ++link) launch(&wrong[link * items], 128 * (link + 1), usual);
  queue.end_capture();
  queue.launch(ExecutableGraph{device, graph});
  queue.finish();
  EXPECT_TRUE(all_are(wrong, 0));
}

}  // namespace
}  // namespace capstan::conformance
