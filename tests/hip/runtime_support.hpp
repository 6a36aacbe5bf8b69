#pragma once

// What the runtime's tests share. They keep to the calls and names that CUDA has too.

#include "check.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <vector>

/// Checks that a call fails with this code, and clears it.
#define CHECK_FAILS(call, code) (CHECK_EQ(call, code), CHECK_EQ(hipGetLastError(), code))

/// value = 10 * value + digit, so the digits of a value show the order of the launches.
static __global__ void append_digit(int* values, int digit) {
  int& value = values[(blockIdx.x * blockDim.x) + threadIdx.x];
  value = (10 * value) + digit;
}

namespace runtime {

using check::Buffer;
using Ints = std::vector<int>;

inline void append(int* values, int digit, hipStream_t stream = nullptr, unsigned count = 1) {
  append_digit<<<count, 1, 0, stream>>>(values, digit);
  CHECK_OK(hipGetLastError());
}

inline Ints counting(std::size_t count, int first = 1) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline int device_count() {
  int count = 0;
  CHECK_OK(hipGetDeviceCount(&count));
  return count;
}

inline hipDeviceProp_t properties(int device = 0) {
  hipDeviceProp_t all{};
  CHECK_OK(hipGetDeviceProperties(&all, device));
  return all;
}

/// Owns a handle or a pointer, and converts to it.
template <class Handle>
class Owned {
 public:
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  operator Handle() const { return handle; }
  [[nodiscard]] Handle get() const { return handle; }

 protected:
  Owned() = default;
  Handle handle{};
};

struct Stream : Owned<hipStream_t> {
  explicit Stream(unsigned flags = hipStreamDefault) { CHECK_OK(hipStreamCreateWithFlags(&handle, flags)); }
  ~Stream() { static_cast<void>(hipStreamDestroy(handle)); }
};

struct Event : Owned<hipEvent_t> {
  explicit Event(unsigned flags = hipEventDefault) { CHECK_OK(hipEventCreateWithFlags(&handle, flags)); }
  ~Event() { static_cast<void>(hipEventDestroy(handle)); }
};

/// These two start as zeros.
struct Pinned : Owned<int*> {
  explicit Pinned(std::size_t count, unsigned flags = hipHostAllocDefault) {
    CHECK_OK(hipHostAlloc(&handle, count * sizeof(int), flags));
    std::fill_n(handle, count, 0);
  }
  ~Pinned() { static_cast<void>(hipFreeHost(handle)); }
};

struct Managed : Owned<int*> {
  explicit Managed(std::size_t count) {
    CHECK_OK(hipMallocManaged(&handle, count * sizeof(int)));
    std::fill_n(handle, count, 0);
  }
  ~Managed() { static_cast<void>(hipFree(handle)); }
};

/// Holds a stream up until it is opened. If a call wrongly waits for it, it gives way and `open` fails.
class Gate {
 public:
  explicit Gate(hipStream_t stream) {
    append(Buffer<int>{1}.get(), 0);  // CUDA may wait for the whole device when it loads a kernel.
    CHECK_OK(hipLaunchHostFunc(stream, [](void* gate) { static_cast<Gate*>(gate)->hold(); }, this));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { release(); }

  void open() { CHECK(release()); }

 private:
  void hold() {
    std::unique_lock lock{mutex_};
    was_forced_ = !changed_.wait_for(lock, std::chrono::seconds{30}, [this] { return is_open_; });
    is_passed_ = true;
    changed_.notify_all();
  }

  bool release() {
    std::unique_lock lock{mutex_};
    is_open_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return is_passed_; });
    return !was_forced_;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_open_ = false;
  bool is_passed_ = false;
  bool was_forced_ = false;
};

/// Makes a device current until the end of the scope.
struct OnDevice {
  explicit OnDevice(int device) { CHECK_OK(hipSetDevice(device)); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { static_cast<void>(hipSetDevice(0)); }
};

}  // namespace runtime
