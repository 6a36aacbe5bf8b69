#include "raw/launcher.hpp"
#include "raw/sides.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

namespace capstan::bench::raw {
namespace {

void open_and_release(cl_event gate) {
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
}

/// A user event that completes when it is dropped, so that no failure leaves the queue blocked.
using Gate = Owned<cl_event, open_and_release>;

Gate make_gate(const Session& session) {
  return Gate{create("clCreateUserEvent", clCreateUserEvent, session.context())};
}

class BetweenBarriers final : public Side {
 public:
  explicit BetweenBarriers(const Device& device) : launcher_{device, MemoryKind::device} {}

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) submit();
    launcher_.session().finish();
  }

  void verify() override {
    log_.check(last_ticket_);
    launcher_.verify();
  }

 private:
  struct Job {
    CallbackLog* log;
    Word ticket;
    Gate gate;
  };

  static void CL_CALLBACK on_complete(cl_event /*event*/, cl_int status, void* data) {
    const std::unique_ptr<Job> job{static_cast<Job*>(data)};
    if (status == CL_COMPLETE) job->log->on_callback(job->ticket);
  }

  void barrier(const Sync& sync) const {
    check("clEnqueueBarrierWithWaitList",
          clEnqueueBarrierWithWaitList(launcher_.session().queue(), sync.wait_count(), sync.wait_list(),
                                       sync.signal));
  }

  void submit() {
    last_ticket_ = launcher_.launch();
    cl_event event = nullptr;
    barrier({.signal = &event});
    const OwnedEvent reached{event};
    auto job = std::make_unique<Job>(Job{&log_, last_ticket_, make_gate(launcher_.session())});
    barrier({.after = job->gate.get()});
    check("clSetEventCallback", clSetEventCallback(event, CL_COMPLETE, on_complete, job.get()));
    std::ignore = job.release();  // The callback owns it now.
  }

  CallbackLog log_{nullptr};  // Outlives the launcher, whose end waits for the callbacks.
  Launcher launcher_;
  Word last_ticket_ = 0;
};

/// Runs each job's callback once its event is complete. The destructor finishes the jobs that are left.
class WaitingThread {
 public:
  struct Job {
    OwnedEvent reached;
    Word ticket;
    Gate gate;
  };

  explicit WaitingThread(CallbackLog& log) : log_{log} {}

  ~WaitingThread() {
    {
      const std::lock_guard lock{mutex_};
      is_stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  void push(Job job) {
    {
      const std::lock_guard lock{mutex_};
      jobs_.push_back(std::move(job));
    }
    changed_.notify_one();
  }

 private:
  std::optional<Job> pop() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return is_stopping_ || !jobs_.empty(); });
    if (jobs_.empty()) return std::nullopt;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  void serve() {
    while (const std::optional<Job> job = pop()) {
      cl_event reached = job->reached.get();
      // The wait also flushes the queue. A callback skipped after a failure shows in the log.
      if (clWaitForEvents(1, &reached) == CL_SUCCESS) log_.on_callback(job->ticket);
    }
  }

  CallbackLog& log_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool is_stopping_ = false;
  std::thread thread_{[this] { serve(); }};
};

class OnThread final : public Side {
 public:
  OnThread(const Device& device, CallbackReads reads)
      : launcher_{device, reads == CallbackReads::nothing ? MemoryKind::device : MemoryKind::shared},
        log_{reads == CallbackReads::nothing ? nullptr : launcher_.counter().data()} {}

  void run(std::size_t operations) override {
    OwnedEvent gate;
    for (std::size_t done = 0; done < operations; ++done) gate = submit(gate.get());
    cl_event last = gate.get();
    check("clWaitForEvents", clWaitForEvents(1, &last));
  }

  void verify() override {
    log_.check(last_ticket_);
    launcher_.verify();
  }

 private:
  /// Returns the event that the next command must wait for.
  OwnedEvent submit(cl_event after) {
    Buffer& counter = launcher_.counter();
    cl_event event = nullptr;
    if (counter.needs_map()) {
      counter.unmap({.after = after});
      last_ticket_ = launcher_.launch();
      counter.map(CL_FALSE, CL_MAP_READ, {.signal = &event});
    } else {
      last_ticket_ = launcher_.launch(0, {.after = after, .signal = &event});
    }
    OwnedEvent reached{event};
    Gate gate = make_gate(launcher_.session());
    check("clRetainEvent", clRetainEvent(gate.get()));
    OwnedEvent opened{gate.get()};
    thread_.push({std::move(reached), last_ticket_, std::move(gate)});
    return opened;
  }

  Launcher launcher_;
  CallbackLog log_;
  WaitingThread thread_{log_};
  Word last_ticket_ = 0;
};

}  // namespace

SidePtr launch_and_callback_between_barriers(const Device& device) {
  return std::make_unique<BetweenBarriers>(device);
}

SidePtr launch_and_callback_on_thread(const Device& device, CallbackReads reads) {
  return std::make_unique<OnThread>(device, reads);
}

}  // namespace capstan::bench::raw
