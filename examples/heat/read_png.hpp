#pragma once

#include "grid.hpp"

#include <filesystem>

namespace heat {

/// Reads any PNG as a plate with a cell for each pixel: white is hot, black and transparent are cold.
/// Samples count as they are stored, without gamma correction. Throws with the path and the reason.
Grid read_png(const std::filesystem::path& path);

}  // namespace heat
