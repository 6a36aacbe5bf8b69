#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

/// Messages as bytes, between programs of one build on one machine. A message is a trivially copyable
/// value, a string or vector of messages, or a struct that lists its members in `fields(self, visit)`.
namespace capstan::sim::wire {

template <class T>
void append(std::string& bytes, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.size(); }) {
    append(bytes, value.size());
    for (const auto& element : value) append(bytes, element);
  } else {
    T::fields(value, [&](const auto&... field) { (append(bytes, field), ...); });
  }
}

template <class T>
void consume(std::string_view& bytes, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    if (bytes.size() < sizeof value) throw std::runtime_error("a message is cut short");
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = 0;
    consume(bytes, size);
    value.resize(size);
    for (auto& element : value) consume(bytes, element);
  } else {
    T::fields(value, [&](auto&... field) { (consume(bytes, field), ...); });
  }
}

template <class... T>
std::string encode(const T&... values) {
  std::string bytes;
  (append(bytes, values), ...);
  return bytes;
}

/// Takes one message off the front of `bytes`.
template <class T>
T decode(std::string_view& bytes) {
  T value{};
  consume(bytes, value);
  return value;
}

/// Sends one frame. False if the peer is gone. Safe in a signal handler.
bool send_frame(int socket, std::string_view bytes);

/// Blocks for the next frame. Empty if the peer is gone.
std::optional<std::string> receive_frame(int socket);

/// The same for a frame that must have exactly `size` bytes. Safe in a signal handler.
bool receive_frame(int socket, void* bytes, std::size_t size);

}  // namespace capstan::sim::wire
