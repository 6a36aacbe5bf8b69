#include "support/query_table.hpp"

#include <cstdlib>
#include <fstream>

namespace capstan::ur_test {
namespace {

size_t size_of_type(const std::string& type) {
  if (type == "char" || type == "uint8_t" || type == "ur_bool_t") return 1;
  if (type == "uint64_t") return sizeof(uint64_t);
  if (type == "size_t") return sizeof(size_t);
  if (type.ends_with("_handle_t")) return sizeof(void*);
  if (type == "ur_device_partition_property_t") return sizeof(ur_device_partition_property_t);
  return sizeof(uint32_t);  // Also flags and enumerations.
}

/// A word such as `[::ur_bool_t]`, `[size_t[3]]` or `[char[]][optional-query]`.
DeviceQuery parse_annotation(const std::string& word) {
  const size_t start = word.find_first_not_of("[:");
  const size_t end = word.find_first_of("[]", start);
  DeviceQuery query;
  query.type = word.substr(start, end - start);
  query.item_size = size_of_type(query.type);
  if (word.at(end) == '[') query.items = std::strtoul(&word[end + 1], nullptr, 10);
  query.is_optional = word.find("[optional-query]") != std::string::npos;
  return query;
}

}  // namespace

std::vector<DeviceQuery> device_queries() {
  std::ifstream header{UR_API_HEADER};
  std::string word;
  while (std::getline(header, word) && word != "typedef enum ur_device_info_t {") {
  }

  std::vector<DeviceQuery> queries;
  while (header >> word && word != "UR_DEVICE_INFO_FORCE_UINT32") {
    if (word == "///") {
      std::getline(header >> std::ws, word);
      if (word.starts_with('[') && (queries.empty() || !queries.back().name.empty())) {
        queries.push_back(parse_annotation(word));
      }
    } else {
      queries.back().name = word;
      std::getline(header, word, '=');
      queries.back().is_optional |= word.find("[[deprecated]]") != std::string::npos;
      header >> word;
      queries.back().value = static_cast<ur_device_info_t>(std::stoul(word, nullptr, 0));
    }
  }
  return queries;
}

}  // namespace capstan::ur_test
