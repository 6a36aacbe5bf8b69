#include "cases/groups.hpp"
#include "cases/transfer_work.hpp"
#include "raw/cuda/sides.hpp"
#include "raw/sides.hpp"

#include <capstan/queue.hpp>

#include <fmt/format.h>

namespace capstan::bench {
namespace {

/// A transfer side with a queue in a new context.
template <class Base>
class OnQueue : public Base {
 protected:
  template <class... Arguments>
  explicit OnQueue(const Device& device, const Arguments&... arguments)
      : Base{arguments...}, queue_{beside_opencl_baseline(device)} {}

  [[nodiscard]] const Queue& queue() const { return queue_; }

  [[nodiscard]] Allocation<Word> allocate(std::size_t words, MemoryKind kind = MemoryKind::device) const {
    return queue_.device().template allocate<Word>(words, kind);
  }

 private:
  void copy_and_wait(Direction /*direction*/, Word* target, const Word* source, std::size_t words) final {
    queue_.copy(target, source, words);
    queue_.finish();
  }

  Queue queue_;
};

class QueueCopy final : public OnQueue<CopySide> {
 public:
  QueueCopy(const Device& device, const Transfer& transfer)
      : OnQueue{device}, memory_{allocate(transfer.words())} {
    if (transfer.is_pinned) {
      pinned_ = allocate(transfer.words(), MemoryKind::host);
    } else {
      pageable_.resize(transfer.words());
    }
    prepare(transfer.direction, memory_.data(), transfer.is_pinned ? pinned_.span() : std::span{pageable_});
  }

 private:
  Allocation<Word> memory_;
  Allocation<Word> pinned_;
  std::vector<Word> pageable_;
};

class QueueFill final : public OnQueue<FillSide> {
 public:
  QueueFill(const Device& device, const Fill& fill)
      : OnQueue{device, fill}, target_{allocate(fill.bytes / sizeof(Word))} {}

 private:
  [[nodiscard]] const Word* target() const override { return target_.data(); }

  void submit(std::span<const std::byte> pattern, std::size_t bytes) override {
    queue().fill_bytes(target_.data(), pattern, bytes);
  }

  void finish() override { queue().finish(); }

  Allocation<Word> target_;
};

class QueueRectangle final : public OnQueue<RectangleSide> {
 public:
  QueueRectangle(const Device& device, const Rectangle& shape)
      : OnQueue{device},
        source_{allocate(shape.rows * shape.source_pitch())},
        target_{allocate(shape.rows * shape.target_pitch())} {
    prepare(shape, target_.data(), source_.data());
  }

  void run(std::size_t operations) override {
    const Rectangle& shape = rectangle();
    for (std::size_t done = 0; done < operations; ++done) {
      queue().copy_region(target_.data(), {.row = shape.target_pitch() * sizeof(Word)}, source_.data(),
                          {.row = shape.source_pitch() * sizeof(Word)},
                          {shape.width * sizeof(Word), shape.rows});
    }
    queue().finish();
  }

 private:
  Allocation<Word> source_;
  Allocation<Word> target_;
};

void add_copy_cases(std::vector<Case>& cases, const Device& device, Direction direction, std::size_t large,
                    bool with_sweep) {
  const char* const way = direction == Direction::up ? "up" : "down";
  const auto add = [&](std::string name, const Transfer& transfer, const char* baseline,
                       double target) -> Case& {
    return cases.emplace_back(Case{
        .name = std::move(name),
        .description = fmt::format("copy {} of {} memory {} the device + finish, against {}",
                                   show_size(transfer.bytes), transfer.is_pinned ? "host-kind" : "pageable",
                                   direction == Direction::up ? "to" : "from", baseline),
        .make_subject = [=] { return std::make_unique<QueueCopy>(device, transfer); },
        .make_baseline = [=] { return raw::copy(device, transfer); },
        .target = target,
        .batch = transfer.bytes == large ? std::optional<std::size_t>{1} : std::nullopt});
  };
  const Transfer pageable{direction, large};
  add(fmt::format("copy/{}", way), pageable, "raw", is_nvidia(device) ? 0.5 : 1.05);
  if (is_nvidia(device)) {
    add(fmt::format("copy/{}/cuda", way), pageable, "`cudaMemcpy`", 0.5).make_baseline = [=] {
      return raw::cuda::copy(pageable);
    };
  }
  if (with_sweep) {
    add(fmt::format("copy/{}/64k", way), {direction, std::size_t{64} << 10U}, "raw", 1.05);
    for (const std::size_t mebibytes : {4U, 8U, 32U})
      add(fmt::format("copy/{}/{}m", way, mebibytes), {direction, mebibytes << 20U}, "raw", 1.05);
  }
  add(fmt::format("copy/host/{}", way), {.direction = direction, .bytes = large, .is_pinned = true},
      "raw with pinned memory", 1.11);
}

void add_fill_cases(std::vector<Case>& cases, const Device& device, std::size_t bytes) {
  const auto add = [&](const char* name, std::size_t pattern_bytes, const char* baseline,
                       SidePtr (*make_baseline)(const Device&, const Fill&)) {
    const Fill fill{bytes, pattern_bytes};
    cases.push_back(
        {name,
         fmt::format("fill {} with a {}-byte pattern, against {}", show_size(bytes), pattern_bytes, baseline),
         [=] { return std::make_unique<QueueFill>(device, fill); },
         [=] { return make_baseline(device, fill); }, 1.05});
  };
  add("fill/driver", sizeof(Word), "the driver's fill", raw::fill_by_driver);
  add("fill/kernel", sizeof(Word), "a raw kernel", raw::fill_by_kernel);
  add("fill/bytes", 1, "the driver's fill", raw::fill_by_driver);
}

}  // namespace

void add_transfer_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options) {
  const std::size_t large = options.small ? 64U << 10U : 256U << 20U;
  for (const Direction direction : {Direction::up, Direction::down})
    add_copy_cases(cases, device, direction, large, !options.small);

  const Rectangle shape{.rows = options.small ? 4U : 4096U, .width = 1024 / sizeof(Word)};
  cases.push_back(
      {"copy/region",
       fmt::format("copy {} rows of 1 KiB on the device, against a raw call for each", shape.rows),
       [=] { return std::make_unique<QueueRectangle>(device, shape); },
       [=] { return raw::copy_rows(device, shape); }});
  add_fill_cases(cases, device, large);
}

}  // namespace capstan::bench
