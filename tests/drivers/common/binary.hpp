#pragma once

#include "drivers/common/executor.hpp"
#include "drivers/common/protocol.hpp"
#include "drivers/common/wire.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::sim {

/// What a native binary holds, after a checksum: an executable, or SPIR-V that still has to be built. Code
/// with program-scope variables is always the latter, because an executable has their addresses in it.
/// Clients cache binaries, so change the format's name whenever this or Executable changes.
struct Binary {
  enum class Type { executable, object, library };

  Type type = Type::executable;
  Executable executable;
  std::vector<std::string> spirv;  ///< Specialized.
  std::string options;

  static void fields(auto& self, auto visit) { visit(self.type, self.executable, self.spirv, self.options); }

  std::string bytes() const {
    const std::string body = wire::encode(*this);
    return header(body) + body;
  }

  /// Empty if the bytes are damaged or not ours, or need an executor that is missing.
  static std::optional<Binary> parse(std::string_view bytes) {
    const std::size_t header_size = header({}).size();
    if (bytes.size() < header_size) return std::nullopt;
    std::string_view body = bytes.substr(header_size);
    if (!bytes.starts_with(header(body))) return std::nullopt;
    auto binary = wire::decode<Binary>(body);
    if (!is_available(binary.executable.executor)) return std::nullopt;
    return binary;
  }

 private:
  static std::string header(std::string_view body) {
    return "capstan-sim binary 2\n" + wire::encode(std::hash<std::string_view>()(body));
  }
};

}  // namespace capstan::sim
