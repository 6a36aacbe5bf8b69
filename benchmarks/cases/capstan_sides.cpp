#include "cases/capstan_sides.hpp"

#include "cases/launcher.hpp"
#include "harness/two_threads.hpp"

#include <algorithm>
#include <future>
#include <vector>

namespace capstan::bench {
namespace {

struct LaunchOptions {
  Reach reach = Reach::arguments;
  std::size_t allocations = 1;
  bool with_event = false;
  bool finish_each = false;
};

class Launch final : public Side {
 public:
  Launch(const Device& device, const LaunchOptions& options) : Launch{Context{device}, options} {}

  Launch(const Context& context, const LaunchOptions& options)
      : launcher_{context, MemoryKind::device}, finish_each_{options.finish_each} {
    launcher_.config().reach = options.reach;
    if (options.with_event) launcher_.config().signal = &event_;
    for (std::size_t live = 1; live < options.allocations; ++live) {
      bystanders_.push_back(launcher_.queue().device().allocate<std::byte>(allocation_bytes));
    }
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      launcher_.launch();
      if (finish_each_) launcher_.queue().finish();
    }
    if (!finish_each_) launcher_.queue().finish();
  }

  void verify() override { launcher_.verify(); }

 private:
  Launcher launcher_;
  bool finish_each_;
  Event event_;
  std::vector<Allocation<std::byte>> bystanders_;
};

class LaunchAndRead final : public Side {
 public:
  LaunchAndRead(const Device& device, std::size_t allocations, Wait wait)
      : launcher_{device, MemoryKind::shared, allocations}, allocations_{allocations}, wait_{wait} {
    if (wait == Wait::event) launcher_.config().signal = &event_;
    run(allocations);  // The first use of an allocation costs extra.
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      launcher_.launch(next_);
      wait_ == Wait::event ? event_.wait() : launcher_.queue().finish();
      launcher_.read(next_);
      next_ = (next_ + 1) % allocations_;
    }
  }

  void verify() override { launcher_.verify(); }

 private:
  Launcher launcher_;
  std::size_t allocations_;
  Wait wait_;
  Event event_;
  std::size_t next_ = 0;
};

class LaunchAndCallback : public Side {
 public:
  LaunchAndCallback(const Device& device, CallbackReads reads)
      : launcher_{device, reads == CallbackReads::nothing ? MemoryKind::device : MemoryKind::shared},
        log_{reads == CallbackReads::nothing ? nullptr : launcher_.counter()} {}

  /// A run that threw may have left callbacks that use the log.
  ~LaunchAndCallback() override {
    try {
      queue().finish();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run has reported its first failure.
    }
  }

  void run(std::size_t operations) override {
    submit(operations);
    queue().finish();
  }

  void verify() override {
    log_.check(last_ticket_);
    launcher_.verify();
  }

 protected:
  [[nodiscard]] const Queue& queue() const { return launcher_.queue(); }

  void submit(std::size_t operations) {
    for (std::size_t done = 0; done < operations; ++done) {
      last_ticket_ = launcher_.launch();
      queue().callback([this, ticket = last_ticket_] { log_.on_callback(ticket); });
    }
  }

 private:
  Launcher launcher_;
  CallbackLog log_;
  Word last_ticket_ = 0;
};

class LaunchAndCallbackPending final : public LaunchAndCallback {
 public:
  LaunchAndCallbackPending(const Device& device, std::size_t pending)
      : LaunchAndCallback{device, CallbackReads::nothing}, pending_{pending} {}

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; done += pending_) {
      std::promise<void> release;  // Its destructor also releases, if a submission throws.
      queue().callback([released = release.get_future()] { released.wait(); });
      submit(std::min(pending_, operations - done));
      release.set_value();
      queue().finish();
    }
  }

 private:
  std::size_t pending_;
};

}  // namespace

SidePtr launch(const Device& device) { return std::make_unique<Launch>(device, LaunchOptions{}); }

SidePtr launch_with_event(const Device& device) {
  return std::make_unique<Launch>(device, LaunchOptions{.with_event = true});
}

SidePtr launch_and_finish(const Device& device) {
  return std::make_unique<Launch>(device, LaunchOptions{.finish_each = true});
}

SidePtr launch_on_two_threads(const Device& device) {
  const Context context{device};
  return on_two_threads(std::make_unique<Launch>(context, LaunchOptions{}),
                        std::make_unique<Launch>(context, LaunchOptions{}));
}

SidePtr launch_reaching_any(const Device& device, std::size_t allocations) {
  return std::make_unique<Launch>(device, LaunchOptions{.reach = Reach::any, .allocations = allocations});
}

SidePtr launch_and_read(const Device& device, std::size_t allocations, Wait wait) {
  return std::make_unique<LaunchAndRead>(device, allocations, wait);
}

SidePtr launch_and_callback(const Device& device, CallbackReads reads) {
  return std::make_unique<LaunchAndCallback>(device, reads);
}

SidePtr launch_and_callback_pending(const Device& device, std::size_t pending) {
  return std::make_unique<LaunchAndCallbackPending>(device, pending);
}

}  // namespace capstan::bench
