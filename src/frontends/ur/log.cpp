#include "log.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>

namespace capstan::ur {
namespace {

/// By `ur_logger_level_t`.
constexpr std::array<std::string_view, 5> level_names{"debug", "info", "warning", "error", "quiet"};

/// The variable has the syntax of the loader's own, of which the level alone applies.
ur_logger_level_t level_from_environment() noexcept {
  const char* const setting = std::getenv("UR_LOG_CAPSTAN");  // NOLINT(concurrency-mt-unsafe)
  if (setting == nullptr || *setting == '\0') return UR_LOGGER_LEVEL_QUIET;
  constexpr std::string_view key = "level:";
  std::string_view value = setting;
  if (const std::size_t start = value.find(key); start != std::string_view::npos) {
    value.remove_prefix(start + key.size());
    for (std::size_t level = 0; level < level_names.size(); ++level) {
      if (value.substr(0, value.find(';')) == level_names[level])
        return static_cast<ur_logger_level_t>(level);
    }
  }
  std::fputs("capstan: UR_LOG_CAPSTAN needs level: and one of debug, info, warning, error, quiet\n", stderr);
  return UR_LOGGER_LEVEL_QUIET;
}

struct Listener {
  ur_logger_callback_t callback = nullptr;
  void* data = nullptr;
  ur_logger_level_t level = UR_LOGGER_LEVEL_QUIET;
};

constinit std::mutex listener_mutex;
constinit Listener listener;

}  // namespace

void log(ur_logger_level_t level, const char* message) noexcept {
  static const ur_logger_level_t printed = level_from_environment();
  if (level >= printed) std::fprintf(stderr, "capstan: %s\n", message);
  std::unique_lock lock{listener_mutex};
  const Listener current = listener;
  lock.unlock();
  if (current.callback != nullptr && level >= current.level) current.callback(level, message, current.data);
}

void set_log_callback(ur_logger_callback_t callback, void* data, ur_logger_level_t level) {
  const std::lock_guard lock{listener_mutex};
  listener = {callback, data, level};
}

void set_log_callback_level(ur_logger_level_t level) {
  const std::lock_guard lock{listener_mutex};
  listener.level = level;
}

}  // namespace capstan::ur
