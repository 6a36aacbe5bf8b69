#include "raw/buffer.hpp"
#include "raw/session.hpp"
#include "raw/sides.hpp"

#include <optional>
#include <vector>

namespace capstan::bench::raw {
namespace {

/// A transfer side with a session of its own.
template <class Base>
class InSession : public Base {
 protected:
  template <class... Arguments>
  explicit InSession(const Device& device, const Arguments&... arguments)
      : Base{arguments...}, session_{device} {}

  [[nodiscard]] const Session& session() const { return session_; }

 private:
  void copy_and_wait(Direction /*direction*/, Word* target, const Word* source, std::size_t words) final {
    session_.copy(target, source, words * sizeof(Word), CL_TRUE);
  }

  Session session_;
};

class BlockingCopy final : public InSession<CopySide> {
 public:
  BlockingCopy(const Device& device, const Transfer& transfer)
      : InSession{device}, memory_{session(), MemoryKind::device, transfer.bytes} {
    if (transfer.is_pinned) {
      prepare(transfer.direction, memory_.data(), pinned_.emplace(session(), transfer.words()).span());
    } else {
      pageable_.resize(transfer.words());
      prepare(transfer.direction, memory_.data(), pageable_);
    }
  }

 private:
  Buffer memory_;
  std::optional<PinnedBuffer> pinned_;
  std::vector<Word> pageable_;
};

class DriverFill : public InSession<FillSide> {
 public:
  DriverFill(const Device& device, const Fill& fill)
      : InSession{device, fill}, target_{session(), MemoryKind::device, fill.bytes} {}

 protected:
  [[nodiscard]] const Word* target() const final { return target_.data(); }

 private:
  void submit(std::span<const std::byte> pattern, std::size_t bytes) override {
    session().fill(target_.data(), pattern, bytes);
  }

  void finish() final { session().finish(); }

  Buffer target_;
};

class KernelFill final : public DriverFill {
 public:
  KernelFill(const Device& device, const Fill& fill)
      : DriverFill{device, fill}, kernel_{make_kernel(session().build(bulk_source()), "fill_words")} {
    session().set_pointer(kernel_.get(), 0, target());
  }

 private:
  void submit(std::span<const std::byte> pattern, std::size_t bytes) override {
    check("clSetKernelArg", clSetKernelArg(kernel_.get(), 1, pattern.size(), pattern.data()));
    session().launch(kernel_.get(), bytes / sizeof(cl_uint4));
  }

  OwnedKernel kernel_;
};

class RowByRow final : public InSession<RectangleSide> {
 public:
  RowByRow(const Device& device, const Rectangle& shape)
      : InSession{device},
        source_{session(), MemoryKind::device, shape.rows * shape.source_pitch() * sizeof(Word)},
        target_{session(), MemoryKind::device, shape.rows * shape.target_pitch() * sizeof(Word)} {
    prepare(shape, target_.data(), source_.data());
  }

  void run(std::size_t operations) override {
    const Rectangle& shape = rectangle();
    for (std::size_t done = 0; done < operations; ++done) {
      for (std::size_t row = 0; row < shape.rows; ++row) {
        session().copy(target_.data() + row * shape.target_pitch(),
                       source_.data() + row * shape.source_pitch(), shape.width * sizeof(Word), CL_FALSE);
      }
    }
    session().finish();
  }

 private:
  Buffer source_;
  Buffer target_;
};

}  // namespace

SidePtr copy(const Device& device, const Transfer& transfer) {
  return std::make_unique<BlockingCopy>(device, transfer);
}

SidePtr fill_by_driver(const Device& device, const Fill& fill) {
  return std::make_unique<DriverFill>(device, fill);
}

SidePtr fill_by_kernel(const Device& device, const Fill& fill) {
  return std::make_unique<KernelFill>(device, fill);
}

SidePtr copy_rows(const Device& device, const Rectangle& rectangle) {
  return std::make_unique<RowByRow>(device, rectangle);
}

}  // namespace capstan::bench::raw
