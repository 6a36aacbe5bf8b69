// Checked calls, owned handles and typed queries over ur_api.h.
#pragma once

#include <gtest/gtest.h>
#include <ur_api.h>

#include <iosfwd>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

void PrintTo(ur_result_t result, std::ostream* out);

namespace capstan::ur_test {

/// Ends the test with an exception unless the call succeeded.
void ok(ur_result_t result, std::source_location where = std::source_location::current());

/// One reference to a handle.
template <class Handle, ur_result_t (*Release)(Handle)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_{std::exchange(other.handle_, nullptr)} {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { reset(); }

  void reset() {
    if (handle_ == nullptr) return;
    EXPECT_EQ(Release(std::exchange(handle_, nullptr)), UR_RESULT_SUCCESS);
  }
  /// For a call to store a new handle in.
  Handle* out() {
    reset();
    return &handle_;
  }
  /// As a list of one.
  const Handle* list() const { return &handle_; }
  Handle get() const { return handle_; }
  operator Handle() const { return handle_; }

 private:
  Handle handle_ = nullptr;
};

using Buffer = Owned<ur_mem_handle_t, urMemRelease>;
using Context = Owned<ur_context_handle_t, urContextRelease>;
using Event = Owned<ur_event_handle_t, urEventRelease>;
using Kernel = Owned<ur_kernel_handle_t, urKernelRelease>;
using Pool = Owned<ur_usm_pool_handle_t, urUSMPoolRelease>;
using Program = Owned<ur_program_handle_t, urProgramRelease>;
using Queue = Owned<ur_queue_handle_t, urQueueRelease>;

/// Asks for the size and then the value, and expects the query to refuse too little room and to stay within
/// the size. `subject` is all the arguments before the size.
template <class T, class Query, class... Subject>
std::vector<T> info_list(Query query, const Subject&... subject) {
  constexpr size_t item_size = sizeof(T[1]);
  size_t size = 1;
  ok(query(subject..., 0, nullptr, &size));
  EXPECT_EQ(size % item_size, 0U);
  if (size == 0) return {};

  constexpr unsigned char guard = 0xA5;
  std::vector<unsigned char> bytes(size + 1, guard);
  if (size > 1) {
    EXPECT_EQ(query(subject..., size - 1, bytes.data(), nullptr), UR_RESULT_ERROR_INVALID_SIZE);
  }
  ok(query(subject..., bytes.size(), bytes.data(), nullptr));
  EXPECT_EQ(bytes.back(), guard);
  const auto* items = reinterpret_cast<const T*>(bytes.data());
  return {items, items + size / item_size};
}

template <class T, class Query, class... Subject>
T info(Query query, const Subject&... subject) {
  const std::vector<T> values = info_list<T>(query, subject...);
  EXPECT_EQ(values.size(), 1U);
  return values.at(0);
}

/// Also expects one null character, at the end.
template <class Query, class... Subject>
std::string info_text(Query query, const Subject&... subject) {
  const std::vector<char> characters = info_list<char>(query, subject...);
  std::string text{characters.begin(), characters.end()};
  EXPECT_EQ(text.find('\0') + 1, text.size());
  EXPECT_FALSE(text.empty());
  return text.substr(0, text.find('\0'));
}

/// Expects a handle with one reference to count another while it is retained.
template <class Handle, class Query, class Name>
void expect_counted(Handle handle, ur_result_t (*retain)(Handle), ur_result_t (*release)(Handle), Query query,
                    Name count) {
  EXPECT_EQ(info<uint32_t>(query, handle, count), 1U);
  ok(retain(handle));
  EXPECT_EQ(info<uint32_t>(query, handle, count), 2U);
  ok(release(handle));
  EXPECT_EQ(info<uint32_t>(query, handle, count), 1U);
}

}  // namespace capstan::ur_test
