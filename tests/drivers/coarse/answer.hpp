#pragma once

#include "drivers/coarse/object.hpp"

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace capstan::sim::coarse {

/// The value of a clGet...Info query.
class Answer {
 public:
  /// The type is spelt out by the caller, since its size is part of the answer.
  template <class T>
  static Answer of(std::type_identity_t<T> value) {
    return list(std::vector<T>{value});
  }

  template <class T>
  static Answer list(const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const char*>(values.data());
    return bytes({first, reinterpret_cast<const char*>(values.data() + values.size())});
  }

  static Answer text(const std::string& value) { return bytes(value + '\0'); }

  static Answer bytes(std::string value) {
    Answer answer;
    answer.bytes_ = std::move(value);
    return answer;
  }

  void deliver(std::size_t capacity, void* value_out, std::size_t* size_out) const {
    if (value_out != nullptr) {
      require(capacity >= bytes_.size(), CL_INVALID_VALUE);
      std::memcpy(value_out, bytes_.data(), bytes_.size());
    }
    if (size_out != nullptr) *size_out = bytes_.size();
  }

 private:
  std::string bytes_;
};

/// Answers a call that lists objects into an array of `capacity`.
template <class T>
void deliver_handles(const std::vector<std::shared_ptr<T>>& objects, cl_uint capacity,
                     typename T::Handle* handles_out, cl_uint* count_out) {
  require(handles_out != nullptr ? capacity > 0 : count_out != nullptr, CL_INVALID_VALUE);
  if (count_out != nullptr) *count_out = static_cast<cl_uint>(objects.size());
  for (std::size_t i = 0; handles_out != nullptr && i < capacity && i < objects.size(); ++i) {
    handles_out[i] = lend(objects[i]);
  }
}

}  // namespace capstan::sim::coarse
