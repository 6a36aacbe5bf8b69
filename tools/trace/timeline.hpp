#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace capstan::tool {

/// The traces' tracks as an SVG picture, whose size does not grow with the number of events. `window` is in
/// milliseconds after the first slice. Throws if there is nothing to draw.
std::string draw_timeline(const std::vector<std::string>& paths,
                          std::optional<std::pair<double, double>> window);

}  // namespace capstan::tool
