#pragma once

#include "failure.hpp"

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

namespace capstan::ur {

[[noreturn]] inline void refuse_query() {
  fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "the object has no answer to this query");
}

[[noreturn]] inline void refuse_enumerator() {
  fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "a value is not of its enumeration");
}

/// The last three arguments of a query: where its answer goes, and its size.
class Answer {
 public:
  static constexpr std::size_t argument_count = 3;

  Answer(std::size_t capacity, void* value, std::size_t* size)
      : capacity_{capacity}, value_{value}, size_{size} {
    require(value != nullptr || (capacity == 0 && size != nullptr), UR_RESULT_ERROR_INVALID_NULL_POINTER,
            "the query has no place for its answer");
  }

  /// `T` is the type that ur_api.h gives the query, so it is never deduced.
  template <class T>
  void give(const std::type_identity_t<T>& value) const {
    give_list<T>({&value, 1});
  }

  /// The same for what the driver need not tell.
  template <class T>
  void give_if_known(const std::optional<T>& value) const {
    if (!value) refuse_query();
    give<T>(*value);
  }

  void give_flag(bool value) const { give<ur_bool_t>(value); }
  void give_text(const std::string& text) const { give_list<char>({text.c_str(), text.size() + 1}); }

  template <class T>
  void give_list(std::span<const std::type_identity_t<T>> values) const {
    void* const place = reserve(values.size_bytes());
    if (place != nullptr && !values.empty())
      std::memcpy(place, static_cast<const void*>(values.data()), values.size_bytes());
  }

  /// Answers with the size, and gives the place for that many bytes, or null if only the size was asked for.
  [[nodiscard]] void* reserve(std::size_t bytes) const {
    require(value_ == nullptr || (capacity_ != 0 && capacity_ >= bytes), UR_RESULT_ERROR_INVALID_SIZE,
            "the place for the answer is too small");
    if (size_ != nullptr) *size_ = bytes;
    return value_;
  }

 private:
  std::size_t capacity_;
  void* value_;
  std::size_t* size_;
};

/// The last three arguments of a call that lists handles.
template <class Handle>
struct Listing {
  static constexpr std::size_t argument_count = 3;

  std::uint32_t capacity;
  Handle* handles;
  std::uint32_t* count;

  /// Lists as many as fit of `total` handles, which `handle_at(index)` gives.
  template <class HandleAt>
  void give(std::size_t total, const HandleAt& handle_at) const {
    require(capacity != 0 || handles == nullptr, UR_RESULT_ERROR_INVALID_SIZE, "the list has no room");
    for (std::size_t index = 0; handles != nullptr && index < capacity && index < total; ++index)
      handles[index] = handle_at(index);
    if (count != nullptr) *count = static_cast<std::uint32_t>(total);
  }
};

/// A list of names, as queries give one.
inline std::string joined(std::span<const std::string> names, char separator) {
  std::string text;
  for (const std::string& name : names) (text += name) += separator;
  if (!text.empty()) text.pop_back();
  return text;
}

inline void check_flags(std::uint32_t flags, std::uint32_t invalid_bits) {
  if ((flags & invalid_bits) != 0) refuse_enumerator();
}

}  // namespace capstan::ur
