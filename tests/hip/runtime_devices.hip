// Devices, errors, peers and the launch's limits.
#include "runtime_support.hpp"

#include <cstring>
#include <thread>

__global__ void note_shape(unsigned* shape) {
  if (blockIdx.x + 1 == gridDim.x && blockIdx.y + 1 == gridDim.y && blockIdx.z + 1 == gridDim.z &&
      threadIdx.x + 1 == blockDim.x && threadIdx.y + 1 == blockDim.y && threadIdx.z + 1 == blockDim.z) {
    shape[0] = (100 * gridDim.x) + (10 * gridDim.y) + gridDim.z;
    shape[1] = (100 * blockDim.x) + (10 * blockDim.y) + blockDim.z;
  }
}

__global__ void add_unless_null(int* value, const int* addend, const int* unused) {
  if (addend != nullptr && addend != unused) *value += *addend;
}

namespace runtime {

TEST(every_device_has_a_name_memory_and_limits) {
  CHECK(device_count() >= 1);
  for (int device = 0; device < device_count(); ++device) {
    const hipDeviceProp_t all = properties(device);
    CHECK(std::strlen(all.name) > 0 && all.totalGlobalMem > 0 && all.multiProcessorCount > 0);
    CHECK(all.maxThreadsPerBlock >= 256 && all.maxThreadsPerBlock <= 1024 && all.warpSize == 32);
    CHECK(all.sharedMemPerBlock >= 16384 && all.maxGridSize[0] >= 65535 && all.maxThreadsDim[2] >= 1);
  }
  int version = 0;
  CHECK_OK(hipRuntimeGetVersion(&version));
  CHECK(version > 0);
}

TEST(a_device_that_does_not_exist_is_refused_and_changes_nothing) {
  hipDeviceProp_t all{};
  CHECK_FAILS(hipSetDevice(device_count()), hipErrorInvalidDevice);
  CHECK_FAILS(hipSetDevice(-1), hipErrorInvalidDevice);
  CHECK_FAILS(hipGetDeviceProperties(&all, device_count()), hipErrorInvalidDevice);
  int current = -1;
  CHECK_OK(hipGetDevice(&current));
  CHECK_EQ(current, 0);
}

TEST(the_last_error_outlasts_successes_and_peeks_until_it_is_taken) {
  CHECK_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  CHECK_OK(hipSetDevice(0));
  CHECK_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  CHECK_EQ(hipGetLastError(), hipErrorInvalidDevice);
  CHECK_OK(hipGetLastError());
  CHECK(std::strcmp(hipGetErrorName(hipErrorNotReady), "hipErrorNotReady") == 0);
  CHECK(std::strcmp(hipGetErrorString(hipSuccess), "no error") == 0);
}

TEST(each_thread_has_its_own_device_and_last_error) {
  const OnDevice last{device_count() - 1};
  CHECK_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  int their_device = -1;
  hipError_t their_error = hipErrorUnknown;
  std::thread{[&] {
    static_cast<void>(hipGetDevice(&their_device));
    their_error = hipGetLastError();
  }}.join();
  CHECK_EQ(their_device, 0);
  CHECK_OK(their_error);
  CHECK_EQ(hipGetLastError(), hipErrorInvalidDevice);
}

TEST(a_reset_frees_memory_and_leaves_the_device_usable) {
  constexpr std::size_t bytes = 64 << 20;
  void* leaked = nullptr;
  std::size_t before = 0;
  std::size_t after = 0;
  std::size_t total = 0;
  CHECK_OK(hipMalloc(&leaked, bytes));
  append(static_cast<int*>(leaked), 1, hipStreamPerThread);
  CHECK_OK(hipMemGetInfo(&before, &total));
  CHECK_OK(hipDeviceReset());
  CHECK_OK(hipMemGetInfo(&after, &total));
  CHECK(after >= before + bytes && after <= total);
  const Buffer<int> value{1};
  CHECK_OK(hipDeviceSynchronize());
  append(value.get(), 7, hipStreamPerThread);
  CHECK_EQ(value.read(), Ints{7});
}

TEST(a_launch_has_the_shape_that_it_was_given) {
  const Buffer<unsigned> shape{2};
  unsigned* pointer = shape.get();
  void* arguments[] = {static_cast<void*>(&pointer)};
  CHECK_OK(hipLaunchKernel(note_shape, dim3(2, 3, 4), dim3(5, 6, 7), arguments, 0, nullptr));
  CHECK_EQ(shape.read(), std::vector<unsigned>{234, 567});
}

TEST(the_arguments_of_a_launch_may_launch_too) {
  const Buffer<int> values{3};
  append_digit<<<3, 1>>>(values.get(), (append(values.get(), 1), 2));
  CHECK_EQ(values.read(), Ints{12, 2, 2});
}

TEST(a_kernel_may_be_given_pointers_that_it_does_not_use) {
  const Buffer<int> values{Ints{1, 20}};
  const Pinned bystander{1};
  const int on_the_stack = 0;
  add_unless_null<<<1, 1>>>(values.get(), nullptr, values.get() + 2);
  add_unless_null<<<1, 1>>>(values.get(), values.get() + 1, &on_the_stack);
  CHECK_EQ(values.read(), Ints{21, 20});
}

TEST(a_launch_beyond_the_limits_is_refused_and_does_not_run) {
  const Buffer<int> values{2048};
  const hipDeviceProp_t all = properties();
  const auto is_refused = [&](dim3 grid, dim3 block, std::size_t shared_bytes) {
    append_digit<<<grid, block, shared_bytes>>>(values.get(), 1);
    return hipGetLastError() != hipSuccess;
  };
  CHECK(is_refused(0, 1, 0));
  CHECK(is_refused(1, dim3(1, 0), 0));
  CHECK(is_refused(1, static_cast<unsigned>(all.maxThreadsPerBlock) + 1, 0));
  CHECK(is_refused(1, dim3(static_cast<unsigned>(all.maxThreadsPerBlock), 2), 0));
  CHECK(is_refused(1, 1, all.sharedMemPerBlockOptin + 1));
  CHECK_EQ(values.read(), Ints(2048));
}

TEST(the_sizes_that_occupancy_suggests_can_be_launched) {
  hipFuncAttributes attributes{};
  int grid = 0;
  int block = 0;
  int active = 0;
  CHECK_OK(hipFuncGetAttributes(&attributes, append_digit));
  CHECK_OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, append_digit, 0, 128));
  CHECK(grid >= 1 && block >= 1 && block <= 128 && block <= attributes.maxThreadsPerBlock);
  CHECK_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&active, append_digit, block, 0));
  CHECK(active >= 1);
  const auto threads = static_cast<unsigned>(attributes.maxThreadsPerBlock);
  const Buffer<int> values{threads};
  append_digit<<<1, threads>>>(values.get(), 5);
  CHECK_EQ(values.read(), Ints(threads, 5));
}

TEST(a_device_is_not_its_own_peer) {
  int can_access = 1;
  CHECK_OK(hipDeviceCanAccessPeer(&can_access, 0, 0));
  CHECK_EQ(can_access, 0);
#ifdef __NVCC__  // HIP documents the other code.
  CHECK_FAILS(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessUnsupported);
#else
  CHECK_FAILS(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
#endif
}

TEST(peer_copies_need_no_access_and_keep_their_order) {
  const Buffer<int> here{counting(1000)};
  const int last = device_count() - 1;
  const OnDevice other{last};
  const Buffer<int> there{1000};
  const Stream stream;
  CHECK_OK(hipMemcpyPeer(there.get(), last, here.get(), 0, 1000 * sizeof(int)));
  CHECK_EQ(there.read(), counting(1000));
  append(there.get(), 9, stream);
  CHECK_OK(hipMemcpyPeerAsync(here.get() + 1, 0, there.get(), last, sizeof(int), stream));
  CHECK_OK(hipStreamSynchronize(stream));
  CHECK_EQ(here.read()[1], 19);
}

TEST(a_kernel_reaches_a_peer_once_access_is_enabled) {
  if (device_count() < 2) SKIP("it needs two devices");
  const Buffer<int> values{Ints{4}};
  CHECK_OK(hipDeviceSynchronize());
  for (int user = 1; user < device_count(); ++user) {
    const OnDevice other{user};
    int can_access = 0;
    CHECK_OK(hipDeviceCanAccessPeer(&can_access, user, 0));
    CHECK_FAILS(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
    if (can_access == 0) {
      CHECK(hipDeviceEnablePeerAccess(0, 0) != hipSuccess && hipGetLastError() != hipSuccess);
      continue;
    }
    CHECK_OK(hipDeviceEnablePeerAccess(0, 0));
    CHECK_FAILS(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessAlreadyEnabled);
    const int before = values.read()[0];
    append(values.get(), user);
    CHECK_OK(hipDeviceSynchronize());
    CHECK_EQ(values.read(), Ints{(10 * before) + user});
    CHECK_OK(hipDeviceDisablePeerAccess(0));
  }
}

TEST(a_stream_waits_for_an_event_of_another_device) {
  if (device_count() < 2) SKIP("it needs two devices");
  const Pinned value{1, hipHostAllocPortable | hipHostAllocMapped};
  const Stream first;
  const Event done;
  const OnDevice other{device_count() - 1};
  const Stream second;
  CHECK_FAILS(hipEventRecord(done, second), hipErrorInvalidResourceHandle);
  Gate gate{first};
  CHECK_OK(hipSetDevice(0));
  append(value, 1, first);
  CHECK_OK(hipEventRecord(done, first));
  CHECK_OK(hipSetDevice(device_count() - 1));
  CHECK_OK(hipStreamWaitEvent(second, done, 0));
  append(value, 2, second);
  gate.open();
  CHECK_OK(hipStreamSynchronize(second));
  CHECK_EQ(value[0], 12);
}

}  // namespace runtime
