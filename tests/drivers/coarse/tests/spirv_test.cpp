#include "counter.cl.hpp"
#include "drivers/coarse/tests/fixture.hpp"
#include "lanes.cl.hpp"
#include "tally.cl.hpp"

#include <fstream>
#include <span>
#include <sstream>

namespace capstan::sim::test {
namespace {

class CoarseSpirv : public Coarse {
 protected:
  void SetUp() override {
    if (kernels::tally.spirv.empty()) GTEST_SKIP() << "the build made no SPIR-V";
    Coarse::SetUp();
  }

  cl_program load(std::span<const unsigned char> spirv) {
    return own(clCreateProgramWithIL(context, spirv.data(), spirv.size(), nullptr));
  }

  cl_program compile(std::span<const unsigned char> spirv, int constant) {
    cl_program program = load(spirv);
    EXPECT_CL(clSetProgramSpecializationConstant(program, 1, sizeof constant, &constant));
    EXPECT_CL(clCompileProgram(program, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  }

  cl_program link(const std::vector<cl_program>& inputs, const char* options = nullptr,
                  cl_int expected = CL_SUCCESS) {
    cl_int status = 0;
    cl_program program = clLinkProgram(context, 0, nullptr, options, static_cast<cl_uint>(inputs.size()),
                                       inputs.data(), nullptr, nullptr, &status);
    EXPECT_EQ(status, expected) << log_of(program);
    return own(program);
  }

  std::string log_of(cl_program program) const {
    std::array<char, 4096> log{};
    EXPECT_CL(
        clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr));
    return log.data();
  }

  int run(cl_kernel kernel, std::size_t group = 1) {
    int* out = allocate(group);
    EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, out));
    EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &group, &group, 0, nullptr, nullptr));
    return read(out);
  }

  int sub_group_info(cl_kernel kernel, cl_kernel_sub_group_info name, std::size_t input) const {
    std::size_t answer = 0;
    EXPECT_CL(clGetKernelSubGroupInfo(kernel, devices[0], name, sizeof input, &input, sizeof answer, &answer,
                                      nullptr));
    return static_cast<int>(answer);
  }
};

TEST_F(CoarseSpirv, SpecializationConstantsAreCheckedAndTakeEffect) {
  std::ostringstream file;
  file << std::ifstream(CAPSTAN_SPECIALIZED_SPIRV).rdbuf();
  const std::string spirv = file.str();
  cl_int status = 0;
  EXPECT_EQ(clCreateProgramWithIL(context, spirv.data(), 24, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_VALUE);

  cl_program program = own(clCreateProgramWithIL(context, spirv.data(), spirv.size(), nullptr));
  const int value = 42;
  const bool enabled = true;
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 9, sizeof value, &value), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 1, 2, &value), CL_INVALID_VALUE);
  EXPECT_CL(clSetProgramSpecializationConstant(program, 1, sizeof value, &value));
  EXPECT_CL(clSetProgramSpecializationConstant(program, 2, sizeof enabled, &enabled));
  EXPECT_CL(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  cl_kernel kernel = kernel_of(program, "store");
  int* data = allocate();
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, data));
  EXPECT_EQ(clSetKernelArg(kernel, 1, 2, &value), CL_INVALID_ARG_SIZE);
  EXPECT_CL(clSetKernelArg(kernel, 1, sizeof value, &value));
  launch(kernel);
  EXPECT_EQ(read(data), 84);
}

TEST_F(CoarseSpirv, LinkedModulesHaveTheirOwnConstantsAndEachDeviceItsOwnVariables) {
  cl_program library = link({compile(kernels::tally.spirv, 1000)}, "-create-library");
  cl_kernel kernel = kernel_of(link({compile(kernels::counter.spirv, 10), library}), "count");
  EXPECT_EQ(run(kernel), 1130);
  EXPECT_EQ(run(kernel), 2160);
  std::swap(queue, other_queue);
  EXPECT_EQ(run(kernel), 1130);
}

TEST_F(CoarseSpirv, ModulesLinkWithOneThatUsesSubGroups) {
  if (device_info<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) == 0) GTEST_SKIP() << "needs Intel's CPU driver";
  cl_program lanes = load(kernels::lanes.spirv);
  EXPECT_CL(clCompileProgram(lanes, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
  cl_program program =
      link({compile(kernels::counter.spirv, 10), compile(kernels::tally.spirv, 1000), lanes});
  EXPECT_EQ(run(kernel_of(program, "count")), 1130);
  EXPECT_EQ(run(kernel_of(program, "narrow"), 8), 8);
}

TEST_F(CoarseSpirv, AFailedLinkNamesWhatIsMissing) {
  cl_program object = compile(kernels::counter.spirv, 1);
  EXPECT_NE(log_of(link({object}, nullptr, CL_LINK_PROGRAM_FAILURE)).find("add_steps"), std::string::npos);
  cl_int status = 0;
  EXPECT_EQ(clCreateKernel(object, "count", &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST_F(CoarseSpirv, SubGroupsHaveTheSizeThatTheQueriesGive) {
  if (device_info<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) == 0) GTEST_SKIP() << "needs Intel's CPU driver";
  const std::string source(kernels::lanes.source);
  for (cl_program program : {load(kernels::lanes.spirv), make_program(source.c_str())}) {
    ASSERT_EQ(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr), CL_SUCCESS)
        << log_of(program);
    cl_kernel any = kernel_of(program, "free_width");
    EXPECT_EQ(run(any, 64), sub_group_info(any, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 64));
    cl_kernel narrow = kernel_of(program, "narrow");
    EXPECT_EQ(run(narrow, 64), 8);
    EXPECT_EQ(sub_group_info(narrow, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0), 8);
    EXPECT_EQ(sub_group_info(narrow, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 20), 3);
    EXPECT_EQ(sub_group_info(narrow, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3), 24);
  }
}

}  // namespace
}  // namespace capstan::sim::test
