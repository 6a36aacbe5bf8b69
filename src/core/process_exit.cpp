#include "core/process_exit.hpp"

#include "backends/teardown.hpp"
#include "core/errand.hpp"
#include "core/lock.hpp"
#include "core/log.hpp"
#include "core/queue.hpp"
#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"
#include "core/trace/tracer.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <unordered_set>

namespace capstan::core {
namespace {

constexpr std::chrono::seconds callback_grace{2};
constexpr std::chrono::seconds device_grace{20};

struct Watched {
  Mutex mutex;
  std::unordered_set<std::shared_ptr<Timeline>> timelines;
};

Watched& watched() {
  static auto* const all = new Watched;
  return *all;
}

constinit std::atomic<pid_t> drivers_process{0};
constinit std::atomic<bool> drivers_gone{false};

void quiesce(bool is_final) noexcept {
  backend::exiting.store(true);
  // A forked child has copies of the queues, and none of the threads that would finish them.
  if (drivers_process.load() != getpid()) return;

  static const Deadline start = std::chrono::steady_clock::now();  // The stages share their time.
  try {
    const auto timelines = [] {
      const Lock lock{watched().mutex};
      return watched().timelines;
    }();
    // No callback may begin while another queue is being waited for.
    for (const auto& timeline : timelines) {
      if (timeline->blocked_at() != Timeline::nowhere) timeline->halt(exit_error());
    }
    for (const auto& timeline : timelines) {
      if (const auto queue = timeline->queue()) queue->quiesce(start + callback_grace, start + device_grace);
      if (is_final) timeline->halt(exit_error());
    }
    if (is_tracing()) Tracer::get().flush(start + device_grace + callback_grace);
    if (is_final) end_trace_file();
    if (is_final) drivers_gone.store(true);
    Errand::wait_for_all(start + device_grace);
  } catch (const std::exception& error) {
    log().error("at exit: {:?}", message_of(error));
  }
}

// exit destroys the calling thread's thread-local objects before any static one.
struct FirstStage {
  ~FirstStage() { quiesce(false); }
};

[[gnu::constructor]] void arm_first_stage() {
  if (gettid() != getpid()) return;  // Any other thread may end long before the process.
  [[maybe_unused]] thread_local const FirstStage stage;
}

// Workers and the exit handler outlive a dlclose, so their code must too. A linker flag would not reach a
// plugin that has Capstan linked in statically.
[[gnu::constructor]] void pin_code() {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(&drivers_gone, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0)
    dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

void arm_exit_handler() {
  drivers_process.store(getpid());
  std::atexit([] {
    quiesce(true);
    drivers_gone.store(true);
  });
}

bool drivers_are_gone() noexcept { return drivers_gone.load(); }

Error exit_error() {
  return Error{Errc::cancelled, "the process is exiting; finish queues before main returns"};
}

void watch_at_exit(const std::shared_ptr<Timeline>& timeline) {
  const Lock lock{watched().mutex};
  watched().timelines.insert(timeline);
}

void forget_at_exit(const std::shared_ptr<Timeline>& timeline) noexcept {
  const Lock lock{watched().mutex};
  watched().timelines.erase(timeline);
}

}  // namespace capstan::core
