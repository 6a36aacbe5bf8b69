#pragma once

#include "support/calls.hpp"
#include "support/session.hpp"

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace capstan::ur_test {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

inline constexpr std::array usm_types{UR_USM_TYPE_HOST, UR_USM_TYPE_DEVICE, UR_USM_TYPE_SHARED};

/// `first`, `first + 1` and so on.
Words counting(size_t count, uint32_t first = 0);
/// Bytes with no short period.
Bytes varied(size_t size);

struct UsmFree {
  ur_context_handle_t context = nullptr;
  void operator()(void* pointer) const;
};
using Usm = std::unique_ptr<uint32_t[], UsmFree>;

/// A context of every device of the platform, with an in-order queue on the first. The helpers block, and use
/// that queue unless they are given another.
class Contract : public testing::Test {
 protected:
  /// The size of what most tests allocate.
  static constexpr size_t count = 64;
  static constexpr size_t size = count * sizeof(uint32_t);

  ~Contract() override;

  static Context make_context(std::span<const ur_device_handle_t> members);
  Queue make_queue(ur_queue_flags_t flags = 0, ur_device_handle_t on = Session::devices.front()) const;
  Usm allocate(ur_usm_type_t type, size_t bytes = size, ur_usm_pool_handle_t pool = nullptr) const;
  Usm upload(const Words& values, ur_usm_type_t type = UR_USM_TYPE_DEVICE) const;
  Buffer make_buffer(const Words& values, ur_mem_flags_t flags = UR_MEM_FLAG_READ_WRITE) const;
  Words read(const void* pointer, size_t words = count) const;
  Words read(const Buffer& buffer, size_t words = count, ur_queue_handle_t on = nullptr) const;

  Program load(std::span<const unsigned char> spirv) const;
  /// Of basic.cl, which is built once for the test.
  Kernel make_kernel(const char* name);
  /// Does not wait.
  static Event launch(ur_queue_handle_t on, ur_kernel_handle_t kernel, size_t items = count,
                      ur_event_handle_t after = nullptr);
  /// The kernel that replaces each value with three times itself plus `addend`.
  Kernel make_step(const void* values, uint32_t addend);
  Kernel make_step(const Buffer& values, uint32_t addend);

  static ur_event_status_t status(ur_event_handle_t event);
  bool has(ur_device_info_t flag) const;

  const std::vector<ur_device_handle_t>& devices = Session::devices;
  ur_device_handle_t device = devices.front();
  Context context = make_context(devices);
  Queue queue = make_queue();
  Program basic;
};

/// For tests that need a second device.
class TwoDevices : public Contract {
 protected:
  void SetUp() override;

  ur_device_handle_t peer = nullptr;
  Queue peer_queue;
};

}  // namespace capstan::ur_test
