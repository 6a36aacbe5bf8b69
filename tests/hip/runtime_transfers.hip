// Copies and memsets.
#include "runtime_support.hpp"

#include <cstring>

namespace runtime {

using Bytes = std::vector<unsigned char>;

Bytes counting_bytes(std::size_t count) {
  Bytes bytes(count);
  for (std::size_t i = 0; i < count; ++i) bytes[i] = static_cast<unsigned char>(1 + (i % 251));
  return bytes;
}

Bytes read_bytes(const void* pointer, std::size_t count) {
  Bytes bytes(count);
  CHECK_OK(hipMemcpy(bytes.data(), pointer, count, hipMemcpyDeviceToHost));
  return bytes;
}

TEST(a_copy_infers_its_direction_between_any_two_kinds_of_memory) {
  constexpr std::size_t count = 300;
  constexpr std::size_t bytes = count * sizeof(int);
  const Buffer<int> on_device{2 * count};
  const Pinned pinned{2 * count};
  const Managed managed{2 * count};
  Ints pageable(2 * count);
  int* const kinds[] = {on_device.get(), pinned, managed, pageable.data()};
  const Stream stream;
  int first = 0;
  for (int* const from : kinds) {
    for (int* const to : kinds) {
      for (const bool is_async : {false, true}) {
        const Ints sent = counting(count, ++first);
        Ints received(count);
        CHECK_OK(hipMemcpy(from, sent.data(), bytes, hipMemcpyDefault));
        CHECK_OK(is_async ? hipMemcpyAsync(to + count, from, bytes, hipMemcpyDefault, stream)
                          : hipMemcpy(to + count, from, bytes, hipMemcpyDefault));
        CHECK_OK(hipStreamSynchronize(stream));
        CHECK_OK(hipMemcpy(received.data(), to + count, bytes, hipMemcpyDefault));
        CHECK_EQ(received, sent);
      }
    }
  }
}

TEST(a_pageable_source_may_be_reused_when_an_asynchronous_copy_returns) {
  const Stream stream;
  for (const std::size_t count : {1U, 16U, 1001U, 600000U}) {
    const Buffer<int> on_device{count};
    Ints source = counting(count);
    append(on_device.get(), 0, stream);
    CHECK_OK(
        hipMemcpyAsync(on_device.get(), source.data(), count * sizeof(int), hipMemcpyHostToDevice, stream));
    std::fill(source.begin(), source.end(), -1);
    CHECK_EQ(on_device.read(), counting(count));
  }
}

TEST(a_synchronous_call_is_done_with_pinned_and_managed_memory_when_it_returns) {
  const Buffer<int> on_device{Ints{1, 0}};
  const Pinned pinned{2};
  const Managed managed{1};
  append(on_device.get(), 2);
  CHECK_OK(hipMemcpy(pinned, on_device.get(), sizeof(int), hipMemcpyDeviceToHost));
  CHECK_EQ(pinned[0], 12);
  CHECK_OK(hipMemset(pinned + 1, 1, sizeof(int)));
  CHECK_EQ(pinned[1], 0x01010101);
  CHECK_OK(hipMemcpy(managed, on_device.get(), sizeof(int), hipMemcpyDeviceToHost));
  CHECK_EQ(managed[0], 12);
}

TEST(a_bad_copy_or_memset_is_refused_and_an_empty_one_succeeds) {
  const Buffer<int> on_device{counting(4)};
  int on_host[8] = {};
  CHECK_FAILS(hipMemcpy(on_device.get(), on_host, 4, static_cast<hipMemcpyKind>(7)),
              hipErrorInvalidMemcpyDirection);
  CHECK_FAILS(hipMemcpy(nullptr, on_host, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  CHECK_FAILS(hipMemcpy2D(on_device.get(), 4, on_host, 8, 8, 2, hipMemcpyHostToDevice),
              hipErrorInvalidPitchValue);
  CHECK_FAILS(hipMemset(nullptr, 0, 4), hipErrorInvalidValue);
  CHECK_OK(hipMemcpy(on_device.get(), on_host, 0, hipMemcpyHostToDevice));
  CHECK_OK(hipMemset(on_device.get(), 0, 0));
  CHECK_EQ(on_device.read(), counting(4));
}

TEST(a_memset_takes_the_low_byte_at_any_offset) {
  Bytes expected = counting_bytes(1000);
  const Buffer<unsigned char> on_device{expected};
  CHECK_OK(hipMemset(on_device.get() + 3, 0x1AB, 991));
  std::fill_n(expected.begin() + 3, 991, 0xAB);
  CHECK_EQ(on_device.read(), expected);
}

TEST(rectangles_are_copied_and_set_and_the_bytes_around_them_stay) {
  constexpr std::size_t width = 37;
  constexpr std::size_t height = 5;
  constexpr std::size_t host_pitch = 41;
  const Stream stream;
  unsigned char* on_device = nullptr;
  std::size_t pitch = 0;
  CHECK_OK(hipMallocPitch(&on_device, &pitch, width + 2, height + 1));
  CHECK(pitch >= width + 2);
  Bytes expected(pitch * (height + 1));
  const Bytes source = counting_bytes(host_pitch * height);
  CHECK_OK(hipMemset(on_device, 0, expected.size()));
  CHECK_OK(hipMemcpy2DAsync(on_device + 1, pitch, source.data(), host_pitch, width, height,
                            hipMemcpyHostToDevice, stream));
  CHECK_OK(hipMemset2DAsync(on_device + pitch + 4, pitch, 0xEE, 3, height, stream));
  for (std::size_t y = 0; y < height; ++y)
    std::memcpy(&expected[(y * pitch) + 1], &source[y * host_pitch], width);
  for (std::size_t y = 1; y <= height; ++y) std::memset(&expected[(y * pitch) + 4], 0xEE, 3);
  CHECK_EQ(read_bytes(on_device, expected.size()), expected);

  Bytes packed(width * height);
  CHECK_OK(hipMemcpy2D(packed.data(), width, on_device + 1, pitch, width, height, hipMemcpyDeviceToHost));
  for (std::size_t y = 0; y < height; ++y)
    CHECK(std::memcmp(&packed[y * width], &expected[(y * pitch) + 1], width) == 0);
  CHECK_OK(hipFree(on_device));
}

TEST(boxes_are_copied_between_positions_and_set) {
  const hipExtent whole = make_hipExtent(20, 6, 5);
  const hipExtent part = make_hipExtent(7, 3, 2);
  Bytes source = counting_bytes(std::size_t{11} * 4 * 3);
  hipPitchedPtr on_device{};
  CHECK_OK(hipMalloc3D(&on_device, whole));
  const auto at = [&](std::size_t x, std::size_t y, std::size_t z) {
    return x + ((y + (z * whole.height)) * on_device.pitch);
  };
  CHECK_OK(hipMemset(on_device.ptr, 0, at(0, 0, whole.depth)));
  CHECK_OK(hipMemset3D(on_device, 0x55, whole));
  hipMemcpy3DParms copy{};
  copy.srcPtr = make_hipPitchedPtr(source.data(), 11, 11, 4);
  copy.srcPos = make_hipPos(2, 1, 1);
  copy.dstPtr = on_device;
  copy.dstPos = make_hipPos(5, 2, 3);
  copy.extent = part;
  copy.kind = hipMemcpyHostToDevice;
  CHECK_OK(hipMemcpy3DAsync(&copy));

  Bytes expected(at(0, 0, whole.depth));
  for (std::size_t row = 0; row < whole.height * whole.depth; ++row)
    std::memset(&expected[at(0, row, 0)], 0x55, whole.width);
  Bytes back_expected(source.size());
  for (std::size_t z = 0; z < part.depth; ++z) {
    for (std::size_t y = 0; y < part.height; ++y) {
      const std::size_t row = 2 + ((1 + y + ((1 + z) * 4)) * 11);
      std::memcpy(&expected[at(5, 2 + y, 3 + z)], &source[row], part.width);
      std::memcpy(&back_expected[row], &source[row], part.width);
    }
  }
  CHECK_EQ(read_bytes(on_device.ptr, expected.size()), expected);

  std::fill(source.begin(), source.end(), 0);
  std::swap(copy.srcPtr, copy.dstPtr);
  std::swap(copy.srcPos, copy.dstPos);
  copy.kind = hipMemcpyDeviceToHost;
  CHECK_OK(hipMemcpy3D(&copy));
  CHECK_EQ(source, back_expected);
  CHECK_OK(hipFree(on_device.ptr));
}

}  // namespace runtime
