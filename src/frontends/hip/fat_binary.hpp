#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Fat binaries, in the format of clang's offload bundles: a magic string and a count, then an offset, a size
/// and a target for each entry, then the entries' bytes. What is malformed is `Errc::invalid_program`.
namespace capstan::hip {

inline constexpr std::size_t max_bundle_entries = 256;
inline constexpr std::size_t max_bundle_target_bytes = 1024;
inline constexpr std::size_t max_bundle_bytes = std::size_t{1} << 31U;

struct BundleEntry {
  std::string_view target;
  std::string_view bytes;
};

[[nodiscard]] bool is_bundle(std::string_view bytes);

/// The entries, as views of `bundle`.
[[nodiscard]] std::vector<BundleEntry> read_bundle(std::string_view bundle);

/// The bytes of a bundle of which HIP's calls give only the start. It reads no further than the first byte
/// that differs from the magic string, but after that it has to believe the table, within the limits.
[[nodiscard]] std::string_view bundle_at(const void* start);

[[nodiscard]] std::string write_bundle(std::span<const BundleEntry> entries);

}  // namespace capstan::hip
