#include "support.hpp"

#include <CL/cl.h>

#include <array>
#include <type_traits>

namespace capstan::sycl_test {
namespace {

template <sycl::backend Backend>
class OnBackend : public Case {
 protected:
  static constexpr sycl::backend backend = Backend;

  void SetUp() override {
    if (device.get_backend() != Backend) GTEST_SKIP() << "needs the backend " << Backend;
  }

  void expect_same_platform_and_device_back() {
    const sycl::platform platform = device.get_platform();
    EXPECT_TRUE(sycl::make_platform<Backend>(sycl::get_native<Backend>(platform)) == platform);
    EXPECT_TRUE(sycl::make_device<Backend>(sycl::get_native<Backend>(device)) == device);
  }
};

/// SYCL gives the caller a reference to each OpenCL handle that it hands out.
template <auto Release, class Handle>
auto owned(Handle handle) {
  return std::unique_ptr<std::remove_pointer_t<Handle>, decltype(Release)>{handle, Release};
}

class OpenClHandles : public OnBackend<sycl::backend::opencl> {
 protected:
  auto native_context() { return owned<clReleaseContext>(sycl::get_native<backend>(context)); }
};

TEST_F(OpenClHandles, APlatformAndADeviceComeBackAsThemselves) { expect_same_platform_and_device_back(); }

TEST_F(OpenClHandles, TheDriversOwnCommandsRunInTheQueuesOrder) {
  const Usm<> data = upload(queue, all(1));
  const auto native = owned<clReleaseCommandQueue>(sycl::get_native<backend>(queue));
  cl_context its_context = nullptr;
  ASSERT_EQ(clGetCommandQueueInfo(native.get(), CL_QUEUE_CONTEXT, sizeof(cl_context),
                                  static_cast<void*>(&its_context), nullptr),
            CL_SUCCESS);
  EXPECT_EQ(its_context, native_context().get());

  const auto stepped = owned<clReleaseEvent>(sycl::get_native<backend>(step(queue, data.get(), 2)).at(0));
  ASSERT_EQ(clFinish(native.get()), CL_SUCCESS);
  cl_int status = CL_QUEUED;
  ASSERT_EQ(clGetEventInfo(stepped.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(status, CL_COMPLETE);
  EXPECT_EQ(download(queue, data.get()), ramp(2));
}

TEST_F(OpenClHandles, AnImportedEventHoldsBackAKernel) {
  const Usm<> data = upload(queue, all(1));
  const auto user = owned<clReleaseEvent>(clCreateUserEvent(native_context().get(), nullptr));
  const sycl::event imported = sycl::make_event<backend>({user.get()}, context);
  const sycl::event behind = step(queue, data.get(), 2, {imported});
  EXPECT_FALSE(is_complete(imported));
  EXPECT_FALSE(is_complete(behind));

  ASSERT_EQ(clSetUserEventStatus(user.get(), CL_COMPLETE), CL_SUCCESS);
  EXPECT_EQ(download(queue, data.get()), ramp(2));
  EXPECT_TRUE(is_complete(imported));
}

TEST_F(OpenClHandles, AnApplicationsOwnContextAndQueueRunKernels) {
  cl_device_id id = sycl::get_native<backend>(device);
  const auto their_context =
      owned<clReleaseContext>(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
  const auto their_queue = owned<clReleaseCommandQueue>(
      clCreateCommandQueueWithProperties(their_context.get(), id, nullptr, nullptr));
  sycl::queue imported =
      sycl::make_queue<backend>(their_queue.get(), sycl::make_context<backend>(their_context.get()));
  EXPECT_TRUE(imported.get_device() == device);
  EXPECT_EQ(owned<clReleaseCommandQueue>(sycl::get_native<backend>(imported)), their_queue);

  const Usm<> data = upload(imported, all(1));
  EXPECT_EQ(download(imported, data.get(), count, {step(imported, data.get(), 2)}), ramp(2));
}

TEST_F(OpenClHandles, AHostTaskGetsABuffersHandleForTheDriversOwnCommands) {
  const Values ones = all(1);
  const Usm<> neighbour = upload(queue, ones);  // So the buffer does not start a driver allocation.
  sycl::buffer<int> buffer{count};
  Values seen(count);
  queue.submit([&](sycl::handler& handler) { handler.copy(ones.data(), sycl::accessor{buffer, handler}); });
  step(queue, buffer, 2);
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor data{buffer, handler, sycl::read_write};
    handler.host_task([&, data](const sycl::interop_handle& interop) {
      cl_mem memory = interop.get_native_mem<backend>(data).at(0);
      cl_command_queue native = interop.get_native_queue<backend>();
      const std::array<std::size_t, 3> origin{};
      const std::array<std::size_t, 3> row{bytes, 1, 1};
      EXPECT_EQ(clEnqueueReadBufferRect(native, memory, CL_TRUE, origin.data(), origin.data(), row.data(), 0,
                                        0, 0, 0, seen.data(), 0, nullptr, nullptr),
                CL_SUCCESS);
      EXPECT_EQ(clEnqueueWriteBufferRect(native, memory, CL_TRUE, origin.data(), origin.data(), row.data(), 0,
                                         0, 0, 0, ones.data(), 0, nullptr, nullptr),
                CL_SUCCESS);
    });
  });
  step(queue, buffer, 3);
  EXPECT_EQ(contents(buffer), ramp(3));
  EXPECT_EQ(seen, ramp(2));
}

TEST_F(OpenClHandles, AnApplicationsOwnKernelRunsOnUsm) {
  const char* source =
      "kernel void scale(global int* data, int factor) { data[get_global_id(0)] *= factor; }";
  const auto program = owned<clReleaseProgram>(
      clCreateProgramWithSource(native_context().get(), 1, &source, nullptr, nullptr));
  ASSERT_EQ(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
  const auto native = owned<clReleaseKernel>(clCreateKernel(program.get(), "scale", nullptr));
  const sycl::kernel kernel = sycl::make_kernel<backend>(native.get(), context);

  const Usm<> data = upload(queue, ramp(1));
  queue.submit([&](sycl::handler& handler) {
    handler.set_args(data.get(), 3);
    handler.parallel_for(sycl::range{count}, kernel);
  });
  EXPECT_EQ(download(queue, data.get()), ramp(3, 3));
}

class LevelZeroHandles : public OnBackend<sycl::backend::ext_oneapi_level_zero> {
 protected:
  static constexpr auto keep = sycl::ext::oneapi::level_zero::ownership::keep;
};

TEST_F(LevelZeroHandles, APlatformAndADeviceComeBackAsThemselves) { expect_same_platform_and_device_back(); }

TEST_F(LevelZeroHandles, ABorrowedContextAndListRunKernels) {
  const sycl::queue lender = in_order_queue(device);
  const sycl::context borrowed =
      sycl::make_context<backend>({sycl::get_native<backend>(context), {device}, keep});
  sycl::queue imported =
      sycl::make_queue<backend>({sycl::get_native<backend>(lender), device, keep}, borrowed);
  EXPECT_EQ(sycl::get_native<backend>(borrowed), sycl::get_native<backend>(context));
  EXPECT_TRUE(sycl::get_native<backend>(imported) == sycl::get_native<backend>(lender));

  const Usm<> data = upload(imported, all(1));
  EXPECT_EQ(download(imported, data.get(), count, {step(imported, data.get(), 2)}), ramp(2));
}

TEST_F(LevelZeroHandles, ABorrowedEventOrdersAnotherQueue) {
  sycl::queue other = in_order_queue(device);
  const Usm<> data = upload(queue, all(1));
  const sycl::event lender = step(queue, data.get(), 2);
  const sycl::event imported = sycl::make_event<backend>({sycl::get_native<backend>(lender), keep}, context);
  step(other, data.get(), 3, {imported});
  EXPECT_EQ(download(other, data.get()), ramp(6, 4));
}

}  // namespace
}  // namespace capstan::sycl_test
