#pragma once

#include <spdlog/logger.h>

namespace capstan::core {

/// Capstan's own logger, on stderr and outside spdlog's registry. Silent unless `CAPSTAN_LOG` names a level.
spdlog::logger& log();

}  // namespace capstan::core
