#pragma once

#include <optional>

namespace capstan::ur {

/// How the loader's tables differ from what the headers declare.
struct LoaderLayout {
  /// Intel's build has a slot for an undeclared launch, before the last one of the table `EnqueueExp`.
  bool has_hidden_launch = false;
};

/// The layout of the loader that has the code at `caller`. If that is of another release than the headers
/// which the adapter was built with, says so on stderr, once, and gives nothing.
///
/// The tables change between releases of DPC++ while the API's version stays the same, so this compares the
/// functions that the two know.
std::optional<LoaderLayout> identify_loader(const void* caller) noexcept;

}  // namespace capstan::ur
