#pragma once

#include "platform.hpp"

#include <vector>

namespace capstan::ur {

/// The one adapter. It and its platforms last as long as the process.
class Adapter : public ur_adapter_handle_t_ {
 public:
  Adapter() noexcept {}  // NOLINT(modernize-use-equals-default): it must not be an aggregate

  static Adapter& get();

  /// Those with a device that `CAPSTAN_DEVICE` selects and that takes SPIR-V. Found at the first call.
  static const std::vector<Ref<Platform>>& platforms();
};

}  // namespace capstan::ur
