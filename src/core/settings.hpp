#pragma once

#include "backends/quirks.hpp"

#include <spdlog/common.h>

#include <filesystem>
#include <string>

namespace capstan::core {

/// Everything that Capstan takes from the environment.
struct Settings {
  spdlog::level::level_enum log_level = spdlog::level::off;  ///< CAPSTAN_LOG
  std::filesystem::path cache_folder;                        ///< CAPSTAN_CACHE_DIR; empty turns caching off.
  backend::Quirks forced_quirks;                             ///< CAPSTAN_QUIRKS
};

/// Read at first use. A bad value is reported on stderr, with the good ones, and ignored.
const Settings& settings();

/// CAPSTAN_DEVICE as it is now. Empty if it is unset or blank.
std::string device_setting();

}  // namespace capstan::core
