#pragma once

#include "drivers/common/protocol.hpp"
#include "drivers/common/wire.hpp"

#include <memory>
#include <string>
#include <string_view>

// The native binaries of the simulated devices: a checksum, then an Executable. Clients cache them, so
// change the format's name whenever Executable changes.
namespace capstan::sim {

inline std::string binary_header(std::string_view body) {
  return "capstan-sim binary 1\n" + wire::encode(std::hash<std::string_view>()(body));
}

inline std::string to_binary(const Executable& executable) {
  const std::string body = wire::encode(executable);
  return binary_header(body) + body;
}

/// Null if the binary is damaged or not ours.
inline std::shared_ptr<const Executable> from_binary(std::string_view binary) {
  const std::size_t header_size = binary_header({}).size();
  if (binary.size() < header_size) return nullptr;
  std::string_view body = binary.substr(header_size);
  if (!binary.starts_with(binary_header(body))) return nullptr;
  return std::make_shared<Executable>(wire::decode<Executable>(body));
}

}  // namespace capstan::sim
