#include "harness/two_threads.hpp"
#include "raw/launcher.hpp"
#include "raw/sides.hpp"

#include <utility>

namespace capstan::bench::raw {
namespace {

struct LaunchOptions {
  std::size_t allocations = 1;
  bool with_event = false;
  bool finish_each = false;
};

class Launch final : public Side {
 public:
  Launch(const Device& device, const LaunchOptions& options) : Launch{Session{device}, options} {}

  Launch(Session session, const LaunchOptions& options)
      : launcher_{std::move(session), MemoryKind::device}, options_{options} {
    if (options.allocations > 1) launcher_.declare_bystanders(options.allocations - 1);
  }

  void run(std::size_t operations) override {
    OwnedEvent latest;
    for (std::size_t done = 0; done < operations; ++done) {
      cl_event event = nullptr;
      launcher_.launch(0, {.signal = options_.with_event ? &event : nullptr});
      latest.reset(event);
      if (options_.finish_each) launcher_.session().finish();
    }
    if (!options_.finish_each) launcher_.session().finish();
  }

  void verify() override { launcher_.verify(); }

 private:
  Launcher launcher_;
  LaunchOptions options_;
};

class LaunchWithTemporary final : public Side {
 public:
  explicit LaunchWithTemporary(const Device& device)
      : launcher_{device, MemoryKind::device, 1, scratch_kernel_name} {}

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      const Buffer scratch{launcher_.session(), MemoryKind::device};  // Its destructor finishes the queue.
      launcher_.bind_scratch(scratch);
      launcher_.launch();
    }
  }

  void verify() override { launcher_.verify(); }

 private:
  Launcher launcher_;
};

class LaunchAndRead final : public Side {
 public:
  LaunchAndRead(const Device& device, std::size_t allocations, MapFor map_for)
      : launcher_{device, MemoryKind::shared, allocations}, allocations_{allocations} {
    if (map_for == MapFor::reading_and_writing) map_flags_ |= CL_MAP_WRITE;
    run(allocations);  // The first use of an allocation costs extra, and has nothing to unmap.
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      Buffer& counter = launcher_.counter(next_);
      counter.unmap();
      launcher_.launch(next_);
      counter.needs_map() ? counter.map(CL_TRUE, map_flags_) : launcher_.session().finish();
      launcher_.read(next_);
      next_ = (next_ + 1) % allocations_;
    }
  }

  void verify() override { launcher_.verify(); }

 private:
  Launcher launcher_;
  std::size_t allocations_;
  cl_map_flags map_flags_ = CL_MAP_READ;
  std::size_t next_ = 0;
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
  Session session{device};
  SidePtr second = std::make_unique<Launch>(session.sibling(), LaunchOptions{});
  return on_two_threads(std::make_unique<Launch>(std::move(session), LaunchOptions{}), std::move(second));
}

SidePtr launch_with_temporary(const Device& device) { return std::make_unique<LaunchWithTemporary>(device); }

SidePtr launch_declaring(const Device& device, std::size_t allocations) {
  return std::make_unique<Launch>(device, LaunchOptions{.allocations = allocations});
}

SidePtr launch_and_read(const Device& device, std::size_t allocations, MapFor map_for) {
  return std::make_unique<LaunchAndRead>(device, allocations, map_for);
}

}  // namespace capstan::bench::raw
