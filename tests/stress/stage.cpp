#include "stage.hpp"

#include <utility>

namespace capstan::stress {

Stage::Stage() = default;

Stage::~Stage() {
  settle();
  if (raw_ != nullptr) raw_->release_all();
}

void Stage::begin() {
  if (const std::function<void()> arm = std::exchange(arm_, nullptr)) arm();
}

std::span<Word> Stage::pageable(Word value, std::size_t count) {
  return pageable_.emplace_back(count, value);
}

interop::Driver& Stage::raw() {
#ifdef WITH_LEVEL_ZERO
  if (raw_ == nullptr && first.device.backend() == Backend::level_zero)
    raw_ = interop::make_level_zero_driver(first.device);
#endif
  if (raw_ == nullptr) raw_ = interop::make_opencl_driver(first.device);
  return *raw_;
}

std::optional<Error> Stage::settle() {
  std::optional<Error> failure;
  for (const Device& device : devices_) {
    const std::optional<Error> error = error_of([&] { device.finish(); });
    if (!failure) failure = error;
  }
  return failure;
}

}  // namespace capstan::stress
