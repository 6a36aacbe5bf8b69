#pragma once

#include <ur_api.h>

#include <string>
#include <vector>

namespace capstan::ur_test {

/// A device query as ur_api.h describes it.
struct DeviceQuery {
  std::string name;
  ur_device_info_t value{};
  std::string type;  ///< Of one item, such as "size_t".
  size_t item_size = 0;
  size_t items = 1;  ///< Zero for a list of any length.
  bool is_optional = false;
};

/// Read from the installed header, so that none is left out.
std::vector<DeviceQuery> device_queries();

}  // namespace capstan::ur_test
