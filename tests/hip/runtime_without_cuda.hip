// What CUDA lacks, answers otherwise or leaves undefined. It is the last file, and its last test ends the
// program.
#ifndef __NVCC__

#include "runtime_support.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

namespace runtime {

TEST(stale_wild_and_mistyped_handles_are_refused) {
  hipStream_t stale_stream = Stream{}.get();
  hipEvent_t stale_event = Event{}.get();
  const Stream stream;  // These take the places of the stale ones.
  const Event event;
  const Buffer<int> value{1};
  for (void* const bad : {static_cast<void*>(stale_stream), static_cast<void*>(event.get()),
                          reinterpret_cast<void*>(0xDEADBEEF), reinterpret_cast<void*>(3)}) {
    auto* const handle = static_cast<hipStream_t>(bad);
    CHECK_FAILS(hipStreamSynchronize(handle), hipErrorInvalidHandle);
    CHECK_FAILS(hipStreamDestroy(handle), hipErrorInvalidHandle);
    CHECK_FAILS(hipEventRecord(event, handle), hipErrorInvalidHandle);
    CHECK_FAILS(hipMemsetAsync(value.get(), 1, 1, handle), hipErrorInvalidHandle);
    CHECK_FAILS(hipMemPoolTrimTo(static_cast<hipMemPool_t>(bad), 0), hipErrorInvalidValue);
    append_digit<<<1, 1, 0, handle>>>(value.get(), 1);
    CHECK_EQ(hipGetLastError(), hipErrorInvalidHandle);
  }
  CHECK_FAILS(hipEventQuery(stale_event), hipErrorInvalidHandle);
  CHECK_FAILS(hipEventDestroy(nullptr), hipErrorInvalidHandle);
  CHECK_FAILS(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  CHECK_FAILS(hipStreamDestroy(hipStreamPerThread), hipErrorInvalidHandle);
  CHECK_EQ(value.read(), Ints{0});
}

TEST(null_pointers_and_unknown_flags_are_refused) {
  void* pointer = nullptr;
  hipStream_t stream = nullptr;
  hipEvent_t event = nullptr;
  for (const hipError_t error : {hipGetDeviceCount(nullptr),
                                 hipGetDevice(nullptr),
                                 hipGetDeviceProperties(nullptr, 0),
                                 hipDeviceGetName(nullptr, 8, 0),
                                 hipStreamCreate(nullptr),
                                 hipEventCreate(nullptr),
                                 hipMalloc(nullptr, 8),
                                 hipHostMalloc(nullptr, 8, 0),
                                 hipMallocPitch(&pointer, nullptr, 8, 8),
                                 hipMalloc3D(nullptr, {}),
                                 hipMallocAsync(nullptr, 8, nullptr),
                                 hipMemcpy3D(nullptr),
                                 hipMemPoolCreate(nullptr, nullptr),
                                 hipHostRegister(nullptr, 8, 0),
                                 hipPointerGetAttributes(nullptr, pointer),
                                 hipLaunchHostFunc(nullptr, nullptr, nullptr),
                                 hipStreamAddCallback(nullptr, nullptr, nullptr, 0),
                                 hipFuncGetAttributes(nullptr, append_digit),
                                 hipLaunchKernel(append_digit, 1, 1, nullptr),
                                 hipInit(1),
                                 hipSetDeviceFlags(3),
                                 hipStreamCreateWithFlags(&stream, 2),
                                 hipEventCreateWithFlags(&event, 8),
                                 hipHostMalloc(&pointer, 8, 8),
                                 hipMallocManaged(&pointer, 8, 0)}) {
    CHECK_EQ(error, hipErrorInvalidValue);
  }
}

TEST(a_launch_that_is_refused_has_hips_code) {
  int* values = nullptr;
  int digit = 0;
  void* arguments[] = {static_cast<void*>(&values), &digit};
  CHECK_FAILS(hipLaunchKernel(append_digit, 0, 1, arguments), hipErrorInvalidConfiguration);
  CHECK_FAILS(hipLaunchKernel(append_digit, dim3(1, UINT32_MAX), 1, arguments), hipErrorInvalidConfiguration);
  CHECK_FAILS(hipLaunchKernel(append_digit, 1, dim3(1U << 31, 1U << 31, 4), arguments),
              hipErrorInvalidConfiguration);
  CHECK_FAILS(hipLaunchKernel(append_digit, 1, 1, arguments, SIZE_MAX), hipErrorInvalidValue);
  CHECK_FAILS(hipLaunchKernel(&digit, 1, 1, arguments), hipErrorInvalidDeviceFunction);
  int blocks = 1;
  CHECK_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append_digit, 1,
                                                        properties().sharedMemPerBlockOptin + 1));
  CHECK_EQ(blocks, 0);
}

TEST(ranges_past_an_allocation_and_freed_pointers_are_refused) {
  int* const freed = Buffer<int>{1 << 20}.get();
  const Buffer<int> on_device{counting(4)};
  const Pinned pinned{4};
  Ints pageable(8);
  void* pointer = nullptr;
  std::size_t pitch = 0;
  for (const hipError_t error :
       {hipMemcpy(on_device.get(), pageable.data(), 17, hipMemcpyHostToDevice),
        hipMemcpy(pinned + 1, on_device.get(), 16, hipMemcpyDefault),
        hipMemcpy(freed + 5000, pageable.data(), 4, hipMemcpyHostToDevice), hipMemset(pinned, 0, 17),
        hipMemset(pageable.data(), 0, 4), hipMemset2D(on_device.get(), SIZE_MAX / 2, 0, 4, 3),
        hipMemsetD32(on_device.get(), 0, (SIZE_MAX / 4) + 2),
        hipMemsetD16(reinterpret_cast<char*>(on_device.get()) + 1, 0, 1), hipFree(pinned),
        hipFreeAsync(pinned, nullptr), hipHostFree(pageable.data()),
        hipMemPrefetchAsync(on_device.get(), 4, 0)}) {
    CHECK_EQ(error, hipErrorInvalidValue);
  }
  CHECK_FAILS(hipMallocPitch(&pointer, &pitch, SIZE_MAX / 2, 4), hipErrorOutOfMemory);
  CHECK_FAILS(hipHostMalloc(&pointer, SIZE_MAX, 0), hipErrorOutOfMemory);
  CHECK_EQ(on_device.read(), counting(4));
}

TEST(memsets_of_each_width_reach_every_kind_of_memory_from_every_device) {
  const Buffer<int> on_device{4};
  const Pinned pinned{4};
  const Managed managed{4};
  for (int device = 0; device < device_count(); ++device) {
    const OnDevice user{device};
    for (int* const target : {on_device.get(), pinned.get(), managed.get()}) {
      CHECK_OK(hipMemsetD32(target, 0x12345678 + device, 4));
      CHECK_OK(hipMemsetD16Async(target + 1, 0x0102, 4));
      CHECK_OK(hipMemsetD8(target + 2, 0x7F, 4));
      Ints found(4);
      CHECK_OK(hipMemcpy(found.data(), target, 4 * sizeof(int), hipMemcpyDefault));
      CHECK_EQ(found, Ints{0x12345678 + device, 0x01020102, 0x7F7F7F7F, 0x12345678 + device});
    }
  }
}

TEST(attributes_agree_with_the_properties) {
  const hipDeviceProp_t all = properties();
  const auto attribute = [](hipDeviceAttribute_t which) {
    int value = -1;
    CHECK_OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
  };
  CHECK_EQ(attribute(hipDeviceAttributeMaxThreadsPerBlock), all.maxThreadsPerBlock);
  CHECK_EQ(attribute(hipDeviceAttributeMaxGridDimY), all.maxGridSize[1]);
  CHECK_EQ(attribute(hipDeviceAttributeMultiprocessorCount), all.multiProcessorCount);
  CHECK_EQ(attribute(hipDeviceAttributeMemoryPoolsSupported), 1);
  char name[4] = "xxx";
  CHECK_OK(hipDeviceGetName(name, 3, 0));
  CHECK_EQ(std::string{name}, std::string(all.name, 2));
  for (int device = 0; device < device_count() && properties(device).pciBusID != 0; ++device) {
    char address[16] = {};
    int found = -1;
    CHECK_OK(hipDeviceGetPCIBusId(address, sizeof(address), device));
    CHECK_OK(hipDeviceGetByPCIBusId(&found, address));
    CHECK_EQ(found, device);
  }
}

TEST(hints_leave_managed_memory_as_it_is) {
  const Managed managed{1024};
  const Stream stream;
  managed[0] = 1;
  CHECK_OK(hipMemAdvise(managed, 4096, hipMemAdviseSetPreferredLocation, 0));
  CHECK_FAILS(hipMemAdvise(managed, 4097, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  CHECK_FAILS(hipMemPrefetchAsync(managed, 4096, device_count(), stream), hipErrorInvalidDevice);
  CHECK_OK(hipMemPrefetchAsync(managed, 4096, 0, stream));
  append(managed, 2, stream);
  CHECK_OK(hipMemPrefetchAsync(managed, 4096, hipCpuDeviceId, stream));
  CHECK_OK(hipStreamSynchronize(stream));
  CHECK_EQ(managed[0], 12);
  CHECK_EQ(hipStreamAttachMemAsync(stream, managed),
           properties().concurrentManagedAccess != 0 ? hipSuccess : hipErrorNotSupported);
}

TEST(an_asynchronous_copy_is_done_with_pageable_memory_when_it_returns) {
  const Buffer<int> value{1};
  const Stream stream;
  int on_host = 1;
  CHECK_OK(hipMemcpyAsync(value.get(), &on_host, sizeof(int), hipMemcpyHostToDevice, stream));
  on_host = 0;
  append(value.get(), 2, stream);
  CHECK_OK(hipMemcpyAsync(&on_host, value.get(), sizeof(int), hipMemcpyDeviceToHost, stream));
  CHECK_EQ(on_host, 12);
}

/// No gate can open once a call has begun to wait. The delay only gives a call that does not the time to show
/// it.
void set_late(void* value) {
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
  *static_cast<int*>(value) = 9;
}

TEST(a_pageable_source_is_read_after_the_callbacks_ahead_of_the_copy) {
  const Buffer<int> values{2};
  const Stream stream;
  const Stream other;
  const Event filled;
  Ints on_host(2);
  CHECK_OK(hipLaunchHostFunc(stream, set_late, on_host.data()));
  CHECK_OK(hipMemcpyAsync(values.get(), on_host.data(), sizeof(int), hipMemcpyHostToDevice, stream));
  CHECK_OK(hipStreamAddCallback(
      other, [](hipStream_t, hipError_t, void* value) { set_late(value); }, &on_host[1], 0));
  CHECK_OK(hipEventRecord(filled, other));
  CHECK_OK(hipStreamWaitEvent(stream, filled, 0));
  CHECK_OK(hipMemcpyAsync(values.get() + 1, &on_host[1], sizeof(int), hipMemcpyHostToDevice, stream));
  CHECK_EQ(values.read(), Ints{9, 9});
}

TEST(a_copy_with_a_stream_waits_even_within_the_device) {
  const Buffer<int> values{2};
  const Stream stream;
  int on_host = 0;
  CHECK_OK(hipLaunchHostFunc(stream, set_late, &on_host));
  CHECK_OK(hipMemcpyWithStream(values.get(), values.get() + 1, sizeof(int), hipMemcpyDeviceToDevice, stream));
  CHECK_EQ(on_host, 9);
}

__global__ void count_up(int* counter) {
  for (int step = 0; step < 1000; ++step) atomicAdd(counter, 1);
}

TEST(streams_lose_none_of_each_others_atomic_updates_to_pinned_memory) {
  const Pinned counter{1};
  const std::vector<Stream> streams(2);
  Gate gate{nullptr};
  for (int round = 0; round < 10; ++round) {
    for (const Stream& stream : streams) count_up<<<1, 1, 0, stream>>>(counter);
  }
  gate.open();
  CHECK_OK(hipGetLastError());
  CHECK_OK(hipDeviceSynchronize());
  CHECK_EQ(counter[0], 20'000);
}

struct Store {
  long value;
  int* target;
};

__global__ void store(Store what) { *what.target = static_cast<int>(what.value); }

TEST(the_host_address_of_pinned_or_registered_memory_works_inside_a_struct) {
  const Pinned pinned{2};
  Ints registered(2);
  CHECK_OK(hipHostRegister(registered.data(), 2 * sizeof(int), 0));
  store<<<1, 1>>>({7, pinned + 1});
  store<<<1, 1>>>({8, &registered[1]});
  CHECK_OK(hipHostUnregister(registered.data()));
  CHECK_EQ(pinned[1], 7);
  CHECK_EQ(registered, Ints{0, 8});
}

__global__ void store_number(std::uintptr_t* out, std::uintptr_t number) { *out = number; }

TEST(a_number_that_equals_an_address_of_registered_memory_arrives_unchanged) {
  Ints registered(2);
  const Buffer<std::uintptr_t> out{1};
  const auto number = reinterpret_cast<std::uintptr_t>(registered.data());
  CHECK_OK(hipHostRegister(registered.data(), 2 * sizeof(int), 0));
  store_number<<<1, 1>>>(out.get(), number);
  CHECK_OK(hipHostUnregister(registered.data()));
  CHECK_EQ(out.read().front(), number);
}

TEST(asking_about_the_null_stream_covers_blocking_streams_and_ties_none_together) {
  const Buffer<int> value{1};
  const Stream held;
  const Stream passing;
  Gate gate{held};
  append(value.get(), 2, held);
  CHECK_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  append(value.get(), 1, passing);
  CHECK_OK(hipStreamSynchronize(passing));
  gate.open();
  CHECK_OK(hipStreamSynchronize(nullptr));
  CHECK_OK(hipStreamQuery(held));
  CHECK_EQ(value.read(), Ints{12});
}

TEST(a_callback_that_waits_for_itself_gets_an_error) {
  hipError_t error = hipSuccess;
  CHECK_OK(hipLaunchHostFunc(
      nullptr, [](void* data) { *static_cast<hipError_t*>(data) = hipStreamSynchronize(nullptr); }, &error));
  CHECK_OK(hipDeviceSynchronize());
  CHECK_EQ(error, hipErrorIllegalState);
}

TEST(a_reset_ends_the_handles_of_its_device) {
  const Stream stream;
  const Event event;
  const Buffer<int> value{1};
  CHECK_OK(hipDeviceReset());
  CHECK_FAILS(hipStreamQuery(stream), hipErrorInvalidHandle);
  CHECK_FAILS(hipEventQuery(event), hipErrorInvalidHandle);
  CHECK_FAILS(hipFree(value.get()), hipErrorInvalidValue);
}

/// Releases what it has been given when the program ends, and fails the program if it cannot.
struct LeftToExit {
  ~LeftToExit() {
    if (stream == nullptr) return;
    // The kernel is still known, though the drivers may have gone.
    append_digit<<<1, 1, 0, stream>>>(on_device, 0);
    const hipError_t launched = hipPeekAtLastError();
    if ((launched == hipSuccess || launched == hipErrorDeinitialized) && hipFree(on_device) == hipSuccess &&
        hipHostFree(pinned) == hipSuccess && hipFreeAsync(from_pool, stream) == hipSuccess &&
        hipGraphExecDestroy(executable) == hipSuccess && hipGraphDestroy(graph) == hipSuccess &&
        hipEventDestroy(event) == hipSuccess && hipStreamDestroy(stream) == hipSuccess) {
      return;
    }
    std::fprintf(stderr, "a static destructor got %s\n", hipGetErrorName(hipGetLastError()));
    std::_Exit(1);
  }

  void start_work() {
    CHECK_OK(hipStreamCreate(&stream));
    CHECK_OK(hipEventCreate(&event));
    CHECK_OK(hipMalloc(&on_device, sizeof(int)));
    CHECK_OK(hipHostMalloc(&pinned, sizeof(int)));
    CHECK_OK(hipMallocAsync(&from_pool, sizeof(int), stream));
    CHECK_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    int* scratch = nullptr;
    CHECK_OK(hipMallocAsync(&scratch, sizeof(int), stream));
    append(scratch, 0, stream);
    CHECK_OK(hipFreeAsync(scratch, stream));
    CHECK_OK(hipStreamEndCapture(stream, &graph));
    CHECK_OK(hipGraphInstantiate(&executable, graph));
    for (int round = 0; round < 20; ++round) {
      CHECK_OK(hipGraphLaunch(executable, stream));
      append(on_device, 0, stream);
      append(pinned, 0, stream);
      CHECK_OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void*) {}, nullptr, 0));
      append(from_pool, 0, hipStreamPerThread);
    }
    CHECK_OK(hipEventRecord(event, stream));
    append(on_device, 0);
  }

  hipStream_t stream = nullptr;
  hipEvent_t event = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  int* on_device = nullptr;
  int* pinned = nullptr;
  int* from_pool = nullptr;
};

LeftToExit made_before_the_drivers;

TEST(static_destructors_release_what_has_work_pending_at_exit) {
  static LeftToExit made_after_the_drivers;
  made_before_the_drivers.start_work();
  made_after_the_drivers.start_work();
}

}  // namespace runtime

#endif
