#include "cases/app_work.hpp"
#include "harness/case.hpp"
#include "raw/buffer.hpp"
#include "raw/session.hpp"
#include "raw/sides.hpp"

#include <vector>

namespace capstan::bench::raw {
namespace {

/// What every version has: a session, the two kernels, and a host step that follows a blocking download on
/// the submitting thread. Nothing can overlap that step, so no callback or second thread would be faster.
class BlockingApp : public Side {
 public:
  void run(std::size_t operations) final {
    for (std::size_t done = 0; done < operations; ++done) {
      compute();
      state().advance();
    }
    steps_ += operations;
  }

  void verify() final { state().check(steps_); }

 protected:
  explicit BlockingApp(const Device& device) : session_{device} {}

  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] virtual AppState& state() = 0;

  /// Makes the state's output from its input, and waits for it.
  virtual void compute() = 0;

  /// `set(kernel, index, memory)` sets one argument.
  template <class Memory>
  void bind(Memory first, Memory second, auto set) const {
    set(scramble_.get(), 0U, second);
    set(scramble_.get(), 1U, first);
    set(blend_.get(), 0U, first);
    set(blend_.get(), 1U, second);
  }

  void bind(const Buffer& first, const Buffer& second) const {
    bind(first.data(), second.data(), [&](cl_kernel kernel, cl_uint index, const Word* data) {
      session_.set_pointer(kernel, index, data);
    });
  }

  void launch_both(std::size_t words) const {
    session_.launch(scramble_.get(), words);
    session_.launch(blend_.get(), words);
  }

 private:
  Session session_;
  OwnedProgram program_ = session_.build(bulk_source());
  OwnedKernel scramble_ = make_kernel(program_, "scramble");
  OwnedKernel blend_ = make_kernel(program_, "blend");
  std::size_t steps_ = 0;
};

class PlainApp : public BlockingApp {
 public:
  PlainApp(const Device& device, std::size_t words) : BlockingApp{device}, input_(words), output_(words) {}

 protected:
  [[nodiscard]] AppState& state() final { return state_; }

 private:
  void compute() override {
    const Buffer first{session(), MemoryKind::device, state_.bytes()};
    const Buffer second{session(), MemoryKind::device, state_.bytes()};
    session().copy(first.data(), state_.input(), state_.bytes(), CL_TRUE);
    bind(first, second);
    launch_both(state_.words());
    session().copy(state_.output(), first.data(), state_.bytes(), CL_TRUE);
  }

  std::vector<Word> input_;
  std::vector<Word> output_;
  AppState state_{input_, output_};
};

class PlainAppWithBuffers final : public PlainApp {
 public:
  PlainAppWithBuffers(const Device& device, std::size_t words) : PlainApp{device, words} {
    cl_int code = CL_SUCCESS;
    const OwnedMemory probe{
        clCreateBuffer(session().context(), CL_MEM_READ_WRITE, sizeof(Word), nullptr, &code)};
    if (code == CL_INVALID_OPERATION) throw Unavailable{"the driver has no ordinary buffers"};
  }

 private:
  void compute() override {
    const AppState& host = state();
    const OwnedMemory first = make_buffer(session(), CL_MEM_READ_WRITE, host.bytes());
    const OwnedMemory second = make_buffer(session(), CL_MEM_READ_WRITE, host.bytes());
    check("clEnqueueWriteBuffer", clEnqueueWriteBuffer(session().queue(), first.get(), CL_TRUE, 0,
                                                       host.bytes(), host.input(), 0, nullptr, nullptr));
    bind(first.get(), second.get(), [](cl_kernel kernel, cl_uint index, cl_mem buffer) {
      check("clSetKernelArg",
            clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer)));
    });
    launch_both(host.words());
    check("clEnqueueReadBuffer", clEnqueueReadBuffer(session().queue(), first.get(), CL_TRUE, 0, host.bytes(),
                                                     host.output(), 0, nullptr, nullptr));
  }
};

class TunedApp final : public BlockingApp {
 public:
  TunedApp(const Device& device, std::size_t words)
      : BlockingApp{device}, input_{session(), words}, output_{session(), words} {
    bind(first_, second_);
  }

 private:
  [[nodiscard]] AppState& state() override { return state_; }

  void compute() override {
    session().copy(first_.data(), state_.input(), state_.bytes(), CL_FALSE);
    launch_both(state_.words());
    session().copy(state_.output(), first_.data(), state_.bytes(), CL_TRUE);
  }

  PinnedBuffer input_;
  PinnedBuffer output_;
  AppState state_{input_.span(), output_.span()};
  Buffer first_{session(), MemoryKind::device, state_.bytes()};
  Buffer second_{session(), MemoryKind::device, state_.bytes()};
};

}  // namespace

SidePtr plain_app(const Device& device, std::size_t words) {
  return std::make_unique<PlainApp>(device, words);
}

SidePtr plain_app_with_buffers(const Device& device, std::size_t words) {
  return std::make_unique<PlainAppWithBuffers>(device, words);
}

SidePtr tuned_app(const Device& device, std::size_t words) {
  return std::make_unique<TunedApp>(device, words);
}

}  // namespace capstan::bench::raw
