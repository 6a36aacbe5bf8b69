#include "support/contract.hpp"

namespace capstan::ur_test {
namespace {

using Adapters = Contract;
using Platforms = Contract;

TEST_F(Adapters, CountTheirReferences) {
  const auto references = [] {
    return info<uint32_t>(urAdapterGetInfo, Session::adapter, UR_ADAPTER_INFO_REFERENCE_COUNT);
  };
  const uint32_t before = references();
  ok(urAdapterRetain(Session::adapter));
  EXPECT_EQ(references(), before + 1);
  const std::vector<ur_adapter_handle_t> listed = Session::get_adapters();
  EXPECT_EQ(references(), before + 2);
  for (ur_adapter_handle_t adapter : listed) ok(urAdapterRelease(adapter));
  ok(urAdapterRelease(Session::adapter));
  EXPECT_EQ(references(), before);
}

// libsycl looks for the adapter of a native handle by its backend.
TEST_F(Adapters, HaveTheBackendOfTheirPlatforms) {
  EXPECT_EQ(info<ur_backend_t>(urAdapterGetInfo, Session::adapter, UR_ADAPTER_INFO_BACKEND),
            info<ur_backend_t>(urPlatformGetInfo, Session::platform, UR_PLATFORM_INFO_BACKEND));
  EXPECT_EQ(info<uint32_t>(urAdapterGetInfo, Session::adapter, UR_ADAPTER_INFO_VERSION), 1U);
}

TEST_F(Platforms, DescribeThemselves) {
  for (const auto name : {UR_PLATFORM_INFO_VENDOR_NAME, UR_PLATFORM_INFO_VERSION, UR_PLATFORM_INFO_PROFILE}) {
    EXPECT_NE(info_text(urPlatformGetInfo, Session::platform, name), "") << name;
  }
  EXPECT_EQ(info_text(urPlatformGetInfo, Session::platform, UR_PLATFORM_INFO_EXTENSIONS).find('\n'),
            std::string::npos);
  EXPECT_EQ(info<ur_adapter_handle_t>(urPlatformGetInfo, Session::platform, UR_PLATFORM_INFO_ADAPTER),
            Session::adapter);
  const auto backend = info<ur_backend_t>(urPlatformGetInfo, Session::platform, UR_PLATFORM_INFO_BACKEND);
  EXPECT_TRUE(backend == UR_BACKEND_OPENCL || backend == UR_BACKEND_LEVEL_ZERO) << backend;

  ur_api_version_t version{};
  ok(urPlatformGetApiVersion(Session::platform, &version));
  EXPECT_EQ(version, UR_API_VERSION_CURRENT);
}

TEST_F(Platforms, AreTheSameHandlesEachTimeAndFillOnlyTheirShareOfAList) {
  uint32_t platforms = 0;
  ok(urPlatformGet(Session::adapter, 0, nullptr, &platforms));
  std::vector<ur_platform_handle_t> list(platforms + 1);
  ok(urPlatformGet(Session::adapter, platforms + 1, list.data(), nullptr));
  EXPECT_EQ(list.front(), Session::platform);
  EXPECT_EQ(list.back(), nullptr);
}

TEST_F(Platforms, TranslateOnlyTheOptionsThatTheyKnow) {
  for (const char* option : {"", "-O0", "-O1", "-O2", "-O3"}) {
    const char* translated = nullptr;
    ok(urPlatformGetBackendOption(Session::platform, option, &translated));
    EXPECT_NE(translated, nullptr) << option;
  }
  const char* translated = nullptr;
  EXPECT_EQ(urPlatformGetBackendOption(Session::platform, "-fno-such-option", &translated),
            UR_RESULT_ERROR_INVALID_VALUE);
}

TEST_F(Adapters, TellTheLastErrorAndLogItFromTheLevelAskedFor) {
  std::vector<std::string> logged;
  const auto note = [](ur_logger_level_t, const char* message, void* data) {
    static_cast<std::vector<std::string>*>(data)->emplace_back(message);
  };
  ur_mem_handle_t buffer = nullptr;
  ok(urAdapterSetLoggerCallback(Session::adapter, note, &logged, UR_LOGGER_LEVEL_ERROR));
  EXPECT_NE(urMemBufferCreate(context, 0, SIZE_MAX, nullptr, &buffer), UR_RESULT_SUCCESS);
  ok(urAdapterSetLoggerCallbackLevel(Session::adapter, UR_LOGGER_LEVEL_QUIET));
  EXPECT_NE(urMemBufferCreate(context, 0, SIZE_MAX, nullptr, &buffer), UR_RESULT_SUCCESS);

  const char* message = nullptr;
  int32_t code = 0;
  ok(urAdapterGetLastError(Session::adapter, &message, &code));
  EXPECT_NE(std::string{message}.find("size"), std::string::npos) << message;
  EXPECT_EQ(logged, std::vector<std::string>{message});
}

}  // namespace
}  // namespace capstan::ur_test
