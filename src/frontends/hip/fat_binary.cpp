#include "fat_binary.hpp"

#include "fields.hpp"

#include <algorithm>

namespace capstan::hip {
namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";

struct BundleTable {
  struct Row {
    std::size_t offset;
    std::size_t size;
    std::string_view target;
  };

  std::vector<Row> rows;
  std::size_t end;  ///< Of the table or of the last entry, whichever is later.
};

BundleTable read_table(std::string_view bundle) {
  if (!is_bundle(bundle)) {
    throw Error{Errc::invalid_program, "the image is not a code object; make one with capstan-hipcc --genco"};
  }
  const std::size_t limit = std::min(bundle.size(), max_bundle_bytes);
  FieldReader fields{bundle.substr(bundle_magic.size())};
  BundleTable table{std::vector<BundleTable::Row>(fields.number("the count of entries", max_bundle_entries)),
                    0};
  for (BundleTable::Row& row : table.rows) {
    row.offset = fields.number("an entry's offset", limit);
    row.size = fields.number("an entry's size", limit - row.offset);
    row.target = fields.bytes("a target's length", max_bundle_target_bytes);
    table.end = std::max(table.end, row.offset + row.size);
  }
  table.end = std::max(table.end, bundle.size() - fields.rest().size());
  return table;
}

}  // namespace

bool is_bundle(std::string_view bytes) {
  return std::ranges::mismatch(bundle_magic, bytes).in1 == bundle_magic.end();
}

std::vector<BundleEntry> read_bundle(std::string_view bundle) {
  std::vector<BundleEntry> entries;
  for (const auto& [offset, size, target] : read_table(bundle).rows) {
    entries.push_back({target, bundle.substr(offset, size)});
  }
  return entries;
}

std::string_view bundle_at(const void* start) {
  const std::string_view most{static_cast<const char*>(start), max_bundle_bytes};
  return most.substr(0, read_table(most).end);
}

std::string write_bundle(std::span<const BundleEntry> entries) {
  std::size_t offset = bundle_magic.size() + sizeof(std::uint64_t);
  for (const BundleEntry& entry : entries) offset += 3 * sizeof(std::uint64_t) + entry.target.size();

  std::string bundle{bundle_magic};
  append_number(bundle, entries.size());
  for (const BundleEntry& entry : entries) {
    append_number(bundle, offset);
    append_number(bundle, entry.bytes.size());
    append_bytes(bundle, entry.target);
    offset += entry.bytes.size();
  }
  for (const BundleEntry& entry : entries) bundle += entry.bytes;
  if (bundle.size() > max_bundle_bytes)
    throw Error{Errc::out_of_range, "the device code is larger than 2 GiB"};
  return bundle;
}

}  // namespace capstan::hip
