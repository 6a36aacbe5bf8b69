#include "drivers/coarse/tests/fixture.hpp"

#include <atomic>
#include <thread>

namespace capstan::sim::test {
namespace {

TEST_F(Coarse, AKernelRunsWithOffsetGroupsLocalMemoryAndScalars) {
  std::array host{0, 1, 2, 3, 4, 5, 6};
  int* data = allocate(host.size());
  EXPECT_CL(copy(data, host.data(), sizeof host));
  cl_kernel kernel = make_kernel("reverse", {data});
  int add = 10;
  EXPECT_CL(clSetKernelArg(kernel, 1, 3 * sizeof(int), nullptr));
  EXPECT_CL(clSetKernelArg(kernel, 2, sizeof add, &add));
  const std::size_t offset = 1;
  const std::size_t global = 6;
  const std::size_t local = 3;
  EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, nullptr, nullptr));
  add = 20;
  EXPECT_CL(clSetKernelArg(kernel, 2, sizeof add, &add));
  EXPECT_CL(copy(host.data(), data, sizeof host));
  EXPECT_EQ(host, (std::array{0, 13, 12, 11, 16, 15, 14}));
}

TEST_F(Coarse, BadArgumentsAndGroupSizesAreErrorsButNotViolations) {
  cl_kernel kernel = make_kernel("reverse", {allocate()});
  const Box box{};
  EXPECT_EQ(clSetKernelArg(kernel, 2, 8, &box), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 3, 4, &box), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 4, &box), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(make_kernel("store_through"), 0, sizeof box - 4, &box), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(try_launch(kernel), CL_INVALID_KERNEL_ARGS);
  EXPECT_CL(clSetKernelArg(kernel, 2, 4, &box));
  EXPECT_CL(clSetKernelArg(kernel, 1, 1 << 20, nullptr));
  EXPECT_EQ(try_launch(kernel), CL_OUT_OF_RESOURCES);
  const std::size_t global = 5;
  const std::size_t local = 2;
  EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr),
            CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Coarse, ThreadsThatSetArgumentsOfOneKernelAtOnceAreCaught) {
  cl_kernel kernel = make_kernel("increment");
  std::atomic<bool> caught = false;
  const auto race = [&] {
    while (!caught) {
      clSetKernelArgSVMPointer(kernel, 0, nullptr);
      for (const std::string& violation : control->take_violations()) {
        EXPECT_NE(violation.find("another thread"), std::string::npos);
        caught = true;
      }
    }
  };
  std::thread other(race);
  race();
  other.join();
}

TEST_F(Coarse, DevicesHaveTheirOwnUuidsAndBusAddresses) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  EXPECT_NE(device_info<Uuid>(CL_DEVICE_UUID_KHR, 0), device_info<Uuid>(CL_DEVICE_UUID_KHR, 1));
  EXPECT_NE(device_info<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR, 0).pci_bus,
            device_info<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR, 1).pci_bus);
}

TEST_F(Coarse, EveryDeviceQueryOfTheCoreIsAnswered) {
  // The gaps are reserved, or belong to extensions.
  const std::array<std::pair<cl_device_info, cl_device_info>, 4> ranges{
      {{CL_DEVICE_TYPE, CL_DEVICE_DOUBLE_FP_CONFIG},
       {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NUMERIC_VERSION},
       {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT},
       {CL_DEVICE_OPENCL_C_FEATURES, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED}}};
  for (const auto& [first, last] : ranges) {
    for (cl_device_info name = first; name <= last; ++name) {
      std::size_t size = 0;
      EXPECT_CL(clGetDeviceInfo(devices[0], name, 0, nullptr, &size)) << std::hex << name;
    }
  }
}

TEST_F(Coarse, AFailedBuildHasALog) {
  cl_program program = make_program("kernel void broken() { no_such_name = 1; }");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  std::string log(4096, '\0');
  EXPECT_CL(
      clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr));
  EXPECT_NE(log.find("no_such_name"), std::string::npos);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "--no-such-option", nullptr, nullptr),
            CL_INVALID_BUILD_OPTIONS);
}

TEST_F(Coarse, ABinaryForOneDeviceRunsAgainWithoutArgumentInfoUnlessItIsCorrupt) {
  std::array<char, 16> name{};
  const auto name_argument = [&](cl_kernel kernel) {
    return clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, name.size(), name.data(), nullptr);
  };
  EXPECT_EQ(name_argument(make_kernel("increment")), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  cl_program original = make_program(test_kernels);
  EXPECT_CL(clBuildProgram(original, 1, &devices[1], "-cl-kernel-arg-info", nullptr, nullptr));
  EXPECT_CL(name_argument(kernel_of(original, "increment")));
  EXPECT_STREQ(name.data(), "data");

  std::array<std::size_t, 2> sizes{};
  EXPECT_CL(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes.data(), nullptr));
  EXPECT_EQ(sizes[0], 0U);
  std::vector<unsigned char> binary(sizes[1]);
  std::array<const unsigned char*, 2> buffers{nullptr, binary.data()};
  EXPECT_CL(
      clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof buffers, static_cast<void*>(&buffers), nullptr));
  cl_int status = 0;
  const auto load = [&] {
    return clCreateProgramWithBinary(context, 1, &devices[1], &sizes[1], &buffers[1], nullptr, &status);
  };

  cl_program loaded = own(load());
  EXPECT_CL(clBuildProgram(loaded, 0, nullptr, "-cl-kernel-arg-info", nullptr, nullptr));
  cl_kernel kernel = kernel_of(loaded, "increment");
  EXPECT_EQ(name_argument(kernel), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  int* data = allocate();
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, data));
  EXPECT_EQ(try_launch(kernel), CL_INVALID_PROGRAM_EXECUTABLE);
  std::swap(queue, other_queue);
  launch(kernel);
  EXPECT_EQ(read(data), 1);

  binary.at(binary.size() / 2) ^= 1;
  EXPECT_EQ(load(), nullptr);
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

}  // namespace
}  // namespace capstan::sim::test
