#include "basic.cl.hpp"
#include "library.cl.hpp"
#include "specialized.cl.hpp"
#include "support/contract.hpp"
#include "unlinked.cl.hpp"

#include <algorithm>

namespace capstan::ur_test {
namespace {

class Programs : public Contract {
 protected:
  template <class T>
  T about_build(const Program& program, ur_program_build_info_t name) const {
    return info<T>(urProgramGetBuildInfo, program, device, name);
  }

  Program compile(std::span<const unsigned char> spirv) const {
    Program program = load(spirv);
    ok(urProgramCompile(context, program, nullptr));
    return program;
  }

  Program link(const std::vector<ur_program_handle_t>& objects) const {
    Program linked;
    ok(urProgramLink(context, static_cast<uint32_t>(objects.size()), objects.data(), nullptr, linked.out()));
    Session::excuse(linked);
    return linked;
  }

  /// What the program's kernel `store` writes.
  int32_t stored(const Program& program, ur_device_handle_t on = Session::devices.front()) const {
    Kernel store;
    ok(urKernelCreate(program, "store", store.out()));
    const Usm out = allocate(UR_USM_TYPE_HOST);
    ok(urKernelSetArgPointer(store, 0, nullptr, out.get()));
    ok(urEventWait(1, launch(make_queue(0, on), store, 1).list()));
    return static_cast<int32_t>(out[0]);
  }

  template <class T>
  static ur_result_t specialize(const Program& program, uint32_t id, T value) {
    const ur_specialization_constant_info_t constant{id, sizeof value, &value};
    return urProgramSetSpecializationConstants(program, 1, &constant);
  }

  static std::vector<Bytes> binaries(const Program& program) {
    std::vector<Bytes> all;
    std::vector<uint8_t*> pointers;
    for (const size_t bytes : info_list<size_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES)) {
      pointers.push_back(all.emplace_back(bytes).data());
    }
    ok(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, std::span{pointers}.size_bytes(),
                        static_cast<void*>(pointers.data()), nullptr));
    return all;
  }

  ur_result_t from_binary(const uint8_t* data, size_t bytes, Program& program) {
    return urProgramCreateWithBinary(context, 1, &device, &bytes, &data, nullptr, program.out());
  }
};

TEST_F(Programs, DescribeThemselvesBeforeTheyAreBuilt) {
  const Program program = load(kernels::basic.spirv);
  EXPECT_EQ(info<ur_context_handle_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_CONTEXT), context.get());
  EXPECT_EQ(info<uint32_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_NUM_DEVICES), devices.size());
  EXPECT_EQ(info_list<ur_device_handle_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_DEVICES), devices);
  EXPECT_TRUE(std::ranges::equal(info_list<uint8_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_IL),
                                 kernels::basic.spirv));
  EXPECT_EQ(about_build<ur_program_build_status_t>(program, UR_PROGRAM_BUILD_INFO_STATUS),
            UR_PROGRAM_BUILD_STATUS_NONE);
  EXPECT_EQ(about_build<ur_program_binary_type_t>(program, UR_PROGRAM_BUILD_INFO_BINARY_TYPE),
            UR_PROGRAM_BINARY_TYPE_NONE);
  EXPECT_EQ(info_text(urProgramGetBuildInfo, program, device, UR_PROGRAM_BUILD_INFO_LOG), "");
  expect_counted(program.get(), urProgramRetain, urProgramRelease, urProgramGetInfo,
                 UR_PROGRAM_INFO_REFERENCE_COUNT);

  size_t bytes = 0;
  Kernel kernel;
  EXPECT_EQ(urProgramGetInfo(program, UR_PROGRAM_INFO_NUM_KERNELS, 0, nullptr, &bytes),
            UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(urKernelCreate(program, "nothing", kernel.out()), UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE);
}

TEST_F(Programs, DescribeTheirBuildAndKernels) {
  const Program program = load(kernels::basic.spirv);
  const char* options = nullptr;
  ok(urPlatformGetBackendOption(Session::platform, "-O0", &options));
  ok(urProgramBuild(context, program, options));
  EXPECT_EQ(about_build<ur_program_build_status_t>(program, UR_PROGRAM_BUILD_INFO_STATUS),
            UR_PROGRAM_BUILD_STATUS_SUCCESS);
  EXPECT_EQ(about_build<ur_program_binary_type_t>(program, UR_PROGRAM_BUILD_INFO_BINARY_TYPE),
            UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(info_text(urProgramGetBuildInfo, program, device, UR_PROGRAM_BUILD_INFO_OPTIONS), options);

  const std::string names = ";" + info_text(urProgramGetInfo, program, UR_PROGRAM_INFO_KERNEL_NAMES) + ";";
  EXPECT_NE(names.find(";fixed_group;"), std::string::npos) << names;
  EXPECT_EQ(std::ranges::count(names, ';'), 10);
  EXPECT_EQ(info<size_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_NUM_KERNELS), 9U);
}

TEST_F(Programs, RefuseWhatIsNeitherSpirvNorABinary) {
  const Bytes noise = varied(64);
  Program program;
  for (const size_t bytes : {5U, 64U}) {
    EXPECT_EQ(urProgramCreateWithIL(context, noise.data(), bytes, nullptr, program.out()),
              UR_RESULT_ERROR_INVALID_BINARY);
    // A driver may look at a binary only when it is built.
    ur_result_t result = from_binary(noise.data(), bytes, program);
    if (result == UR_RESULT_SUCCESS) result = urProgramBuild(context, program, nullptr);
    EXPECT_TRUE(result == UR_RESULT_ERROR_INVALID_BINARY || result == UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE)
        << testing::PrintToString(result);
  }
  EXPECT_EQ(from_binary(nullptr, 5, program), UR_RESULT_ERROR_INVALID_VALUE);
}

TEST_F(Programs, ComeBackFromTheirBinaryWithTheirConstants) {
  const Program original = load(kernels::specialized.spirv);
  ok(specialize(original, 1, 33));
  ok(urProgramBuild(context, original, nullptr));
  const std::vector<Bytes> saved = binaries(original);
  ASSERT_EQ(saved.size(), devices.size());

  Program restored;
  ok(from_binary(saved[0].data(), saved[0].size(), restored));
  EXPECT_EQ(info_list<ur_device_handle_t>(urProgramGetInfo, restored, UR_PROGRAM_INFO_DEVICES),
            std::vector{device});
  EXPECT_TRUE(info_list<uint8_t>(urProgramGetInfo, restored, UR_PROGRAM_INFO_IL).empty());
  EXPECT_TRUE(binaries(restored) == std::vector<Bytes>(1, saved[0]));
  ok(urProgramBuild(context, restored, nullptr));
  EXPECT_EQ(stored(restored), 33);
}

TEST_F(Programs, GatherConstantsFromSeveralCallsAndTheLastValueWins) {
  const Program plain = load(kernels::specialized.spirv);
  ok(urProgramBuild(context, plain, ""));
  EXPECT_EQ(stored(plain), 7);

  const Program changed = load(kernels::specialized.spirv);
  ok(specialize(changed, 1, 5));
  ok(specialize(changed, 2, true));
  ok(specialize(changed, 1, 33));
  ok(urProgramBuild(context, changed, nullptr));
  EXPECT_EQ(stored(changed, devices.back()), -33);
}

TEST_F(Programs, RefuseABadConstantWhenItIsSet) {
  const Program program = load(kernels::specialized.spirv);
  EXPECT_EQ(specialize(program, 99, 1), UR_RESULT_ERROR_INVALID_SPEC_ID);
  EXPECT_EQ(specialize(program, 1, uint64_t{1}), UR_RESULT_ERROR_INVALID_VALUE);
  const ur_specialization_constant_info_t no_value{1, 4, nullptr};
  EXPECT_EQ(urProgramSetSpecializationConstants(program, 1, &no_value), UR_RESULT_ERROR_INVALID_VALUE);
  ok(urProgramBuild(context, program, nullptr));
  EXPECT_EQ(stored(program), 7);
}

TEST_F(Programs, KeepTheirConstantsThroughCompilingAndLinking) {
  Program object = load(kernels::specialized.spirv);
  ok(specialize(object, 1, 33));
  ok(urProgramCompile(context, object, nullptr));
  EXPECT_EQ(about_build<ur_program_binary_type_t>(object, UR_PROGRAM_BUILD_INFO_BINARY_TYPE),
            UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  const Program linked = link({object});
  object.reset();
  EXPECT_EQ(about_build<ur_program_binary_type_t>(linked, UR_PROGRAM_BUILD_INFO_BINARY_TYPE),
            UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(stored(linked), 33);
}

TEST_F(Programs, LinkACallToItsDefinitionInAnother) {
  const Program caller = compile(kernels::unlinked.spirv);
  const Program callee = compile(kernels::library.spirv);
  EXPECT_EQ(stored(link({caller, callee})), 42);
}

TEST_F(Programs, WithAnUndefinedFunctionCompileButDoNotLink) {
  const Program object = compile(kernels::unlinked.spirv);
  ur_program_handle_t failed = object;
  EXPECT_EQ(urProgramLink(context, 1, object.list(), nullptr, &failed), UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
  ASSERT_NE(failed, object.get());
  if (failed == nullptr) return;
  Session::excuse(failed);
  EXPECT_NE(info_text(urProgramGetBuildInfo, failed, device, UR_PROGRAM_BUILD_INFO_LOG), "");
  ok(urProgramRelease(failed));
}

TEST_F(Programs, ThatFailToBuildSayWhy) {
  const Program program = load(kernels::unlinked.spirv);
  EXPECT_EQ(urProgramBuild(context, program, nullptr), UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE);
  EXPECT_EQ(about_build<ur_program_build_status_t>(program, UR_PROGRAM_BUILD_INFO_STATUS),
            UR_PROGRAM_BUILD_STATUS_ERROR);
  EXPECT_NE(
      info_text(urProgramGetBuildInfo, program, device, UR_PROGRAM_BUILD_INFO_LOG).find("defined_elsewhere"),
      std::string::npos);
}

TEST_F(Programs, AreBuiltForSomeDevicesAndLaterForTheRest) {
  if (devices.size() < 2) GTEST_SKIP() << "needs two devices on one platform";
  const Program program = load(kernels::specialized.spirv);
  ur_device_handle_t last = devices.back();
  ok(urProgramBuildExp(program, 1, &last, nullptr));
  const std::vector<Bytes> saved = binaries(program);
  EXPECT_TRUE(saved.front().empty());
  EXPECT_FALSE(saved.back().empty());
  EXPECT_EQ(stored(program, last), 7);

  ok(urProgramBuildExp(program, 1, &device, nullptr));
  EXPECT_EQ(stored(program, device), 7);
  EXPECT_EQ(stored(program, last), 7);
}

}  // namespace
}  // namespace capstan::ur_test
