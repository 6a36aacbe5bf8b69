#include "device.hpp"

#include "capture.hpp"
#include "entry.hpp"
#include "pending_callback.hpp"
#include "stream.hpp"
#include "thread_state.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <limits>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace capstan::hip {
namespace {

/// How long a free waits in a library that is being closed. On a CPU, running out of it is the usual case.
std::chrono::seconds patience_at_close(DeviceType type) noexcept {
  return std::chrono::seconds{type == DeviceType::cpu ? 2 : 10};
}

LaunchLimits limits_of(const DeviceProperties& properties) {
  // HIP programs size their shared arrays for the largest block that any of its devices has.
  constexpr std::size_t most_threads = 1024;
  constexpr std::size_t most_blocks = std::numeric_limits<int>::max();
  LaunchLimits limits{
      .threads = static_cast<unsigned>(std::min(properties.max_work_group_size, most_threads)),
      .shared_bytes = properties.extended_local_memory_bytes};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    limits.block[axis] =
        static_cast<unsigned>(std::min<std::size_t>(properties.max_work_group_extent[axis], limits.threads));
    limits.grid[axis] = static_cast<unsigned>(std::min(properties.max_work_group_count[axis], most_blocks));
  }
  return limits;
}

struct DeviceList {
  std::vector<Device*> devices;
  std::string why_empty =
      "HIP's kernels are SPIR-V, which no selected device takes; `capstan info` lists the devices";
};

/// Whether two drivers show one piece of hardware. One backend's devices always differ, though tiles share a
/// PCI address.
bool is_same_hardware(const DeviceProperties& one, const DeviceProperties& other) {
  return one.backend != other.backend &&
         ((one.uuid && one.uuid == other.uuid) || (one.pci_address && one.pci_address == other.pci_address));
}

/// Each stream with a pending launch that may print holds this much.
std::size_t default_printf_bytes(const DeviceProperties& properties) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  return std::clamp<std::size_t>(properties.global_memory_bytes / 256 / mebibyte, 1, 16) * mebibyte;
}

/// Capstan's own exit handler is older, so it runs later and completes what this submits. A flush waits for
/// its stream's other calls, which a driver may block for ever, so each has a thread that can be left behind.
void flush_reports_at_exit() noexcept {
  if (is_forked_child()) return;
  std::vector<std::future<void>> flushes;
  try {
    for (Device* const device : devices()) {
      for (const std::shared_ptr<ReportBuffer>& reports : device->reports_to_flush()) {
        std::packaged_task<void()> flush{[reports] { reports->flush(); }};
        flushes.push_back(flush.get_future());
        std::thread{std::move(flush)}.detach();
      }
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): exit says which work it has abandoned.
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{1};
  for (const std::future<void>& flush : flushes) flush.wait_until(deadline);
}

DeviceList find_devices() {
  DeviceList list;
  try {
    const std::vector<capstan::Device> selected = capstan::Device::select_all();
    for (const DeviceType type : {DeviceType::gpu, DeviceType::accelerator, DeviceType::cpu}) {
      for (const capstan::Device& device : selected) {
        const auto is_twin = [&](const Device* listed) {
          return is_same_hardware(listed->handle().properties(), device.properties());
        };
        if (device.properties().type == type && device.capabilities().spirv &&
            std::ranges::none_of(list.devices, is_twin))
          list.devices.push_back(new Device{device, static_cast<int>(list.devices.size())});
      }
    }
  } catch (const Error& error) {
    list.why_empty = error.what();
  }
  if (!list.devices.empty()) std::atexit(flush_reports_at_exit);
  return list;
}

}  // namespace

Device::Device(capstan::Device handle, int ordinal)
    : printf_bytes{default_printf_bytes(handle.properties())},
      handle_{std::move(handle)},
      ordinal_{ordinal},
      limits_{limits_of(handle_.properties())} {}

bool Device::shares_concurrently(MemoryKind kind) const {
  const DeviceCapabilities& able = handle_.capabilities();
  return (kind == MemoryKind::host ? able.host_concurrency : able.shared_concurrency).concurrent_access;
}

bool Device::moves_host_memory() const {
  return handle_.capabilities().memory_model == MemoryModel::coarse_grain_svm &&
         !shares_concurrently(MemoryKind::host);
}

Stream& Device::null_stream() {
  if (Stream* const made = null_stream_.load(std::memory_order_acquire)) return *made;
  const std::lock_guard lock{mutex_};
  if (null_stream_.load() == nullptr) null_stream_.store(new Stream{*this, Stream::Kind::null});
  return *null_stream_.load();
}

const LaunchSupport& Device::launch_support() {
  if (const LaunchSupport* const made = launch_support_.load(std::memory_order_acquire)) return *made;
  const std::lock_guard lock{mutex_};
  if (launch_support_.load() == nullptr) launch_support_.store(new LaunchSupport{handle_});
  return *launch_support_.load();
}

void Device::set_fault(hipError_t code) noexcept {
  hipError_t none = hipSuccess;
  fault_.compare_exchange_strong(none, code);
}

void Device::fail_with_fault(hipError_t code) {
  fail(code,
       std::string{code == hipErrorAssert ? "an assertion in a kernel has failed" : "a kernel has trapped"} +
           ", and the device takes no work until hipDeviceReset");
}

template <class Function>
void Device::for_each_stream(const Function& function) {
  Streams::get().for_each([&](Stream& stream) {
    if (&stream.device() == this) function(stream);
  });
  if (Stream* const made = null_stream_.load(std::memory_order_acquire)) function(*made);
}

std::vector<std::shared_ptr<ReportBuffer>> Device::reports_to_flush() {
  std::vector<std::shared_ptr<ReportBuffer>> open;
  if (open_reports == 0) return open;
  for_each_stream([&](Stream& stream) {
    if (stream.reports().is_open()) open.push_back(stream.share_reports());
  });
  return open;
}

void Device::flush_reports() {
  for (const std::shared_ptr<ReportBuffer>& reports : reports_to_flush()) reports->flush();
}

void Device::reset() {
  static_cast<void>(take_failure());
  fault_ = hipSuccess;
  flags = 0;
  ++binding_version;
  heap_.reset();
  printf_bytes = default_printf_bytes(handle_.properties());
  if (const LaunchSupport* const made = launch_support_.load()) made->pool.trim();
}

void Device::finish() {
  flush_reports();
  handle_.finish();
}

void Device::synchronize() {
  capture::check_device_wait(*this);
  finish();
  report_failure();
}

void Device::synchronize_for_release() {
  try {
    unless_exiting([this] { finish(); });
  } catch (const Error& error) {
    // After these the work may still be running.
    if (error.code() == Errc::deadlock || error.code() == Errc::out_of_memory) throw;
    keep_current_failure();
  }
}

// A driver's threads may need the dynamic loader, which they cannot get while this thread closes a library.
// PoCL's load each kernel when it first runs. A pending callback may be that library's code, and must be
// waited for whatever it takes.
void Device::synchronize_for_free() {
  if (PendingCallback::exists() || !is_closing_library()) return synchronize_for_release();
  unless_exiting([this] {
    std::vector<Event> ends;
    for_each_stream([&](Stream& stream) { ends.push_back(stream.record_end()); });
    const auto deadline = std::chrono::steady_clock::now() + patience_at_close(handle_.properties().type);
    for (const Event& end : ends) {
      try {
        static_cast<void>(end.wait_for(deadline - std::chrono::steady_clock::now()));
      } catch (const Error&) {
        keep_current_failure();
      }
    }
  });
}

void Device::keep_current_failure() {
  const std::lock_guard lock{mutex_};
  if (!failure_) failure_ = std::current_exception();
}

std::exception_ptr Device::take_failure() {
  const std::lock_guard lock{mutex_};
  return std::exchange(failure_, nullptr);
}

void Device::report_failure() {
  check_fault();
  if (const std::exception_ptr failure = take_failure()) std::rethrow_exception(failure);
}

std::span<Device* const> devices() {
  static const auto* const list = new DeviceList{find_devices()};
  if (list->devices.empty()) fail(hipErrorNoDevice, list->why_empty);
  return list->devices;
}

Device& device_at(int ordinal) {
  if (const int count = device_count(); ordinal < 0 || ordinal >= count) {
    fail(hipErrorInvalidDevice,
         "there is no device " + std::to_string(ordinal) + "; the last is " + std::to_string(count - 1));
  }
  return *devices()[static_cast<std::size_t>(ordinal)];
}

Device& device_of(hipCtx_t context) {
  const auto found = std::ranges::find(devices(), context, &Device::context);
  require(found != devices().end(), hipErrorInvalidContext, "the context does not exist");
  return **found;
}

Device& current_device() {
  Device*& device = this_thread().device;
  if (device == nullptr) [[unlikely]]
    device = devices().front();
  return *device;
}

Device& working_device() {
  Device& device = current_device();
  device.check_fault();
  return device;
}

}  // namespace capstan::hip
