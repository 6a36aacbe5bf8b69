#include "trace/timeline.hpp"

#include "support/text.hpp"
#include "trace/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>

namespace capstan::tool {
namespace {

constexpr int picture_width = 960;
constexpr int margin = 20;
constexpr int row_height = 42;
constexpr std::size_t columns = std::size_t{2} * (picture_width - 2 * margin);  // Two to a pixel.
constexpr std::size_t most_tracks = 256;

struct Paint {
  std::string_view category;
  std::string_view colour;
};

/// In the order of drawing, so that short commands lie over long ones. The first also serves unknown ones.
constexpr std::array<Paint, 10> paints{{{"native", "#555555"},
                                        {"wait", "#c8c8c8"},
                                        {"launch", "#0072b2"},
                                        {"prefetch", "#8c6d31"},
                                        {"fill", "#56b4e9"},
                                        {"staging", "#d6c800"},
                                        {"copy", "#e69f00"},
                                        {"map", "#009e73"},
                                        {"unmap", "#cc79a7"},
                                        {"callback", "#d52e00"}}};

using TrackId = std::pair<double, double>;
using Track = std::array<std::bitset<columns>, paints.size()>;  ///< The columns that each paint covers.

/// Microseconds.
struct Span {
  double from = std::numeric_limits<double>::infinity();
  double to = -std::numeric_limits<double>::infinity();
};

void for_each_event(const std::vector<std::string>& paths,
                    const std::function<void(const TraceEvent&)>& take) {
  for (const std::string& path : paths) read_trace(path, take);
}

void cover(Track& track, const TraceEvent& slice, Span view) {
  const auto column = [&](double time) {
    return static_cast<std::size_t>(
        std::clamp((time - view.from) / (view.to - view.from) * columns, 0.0, columns - 1.0));
  };
  const std::size_t first = column(slice.start);
  std::size_t end = std::max(column(slice.start + slice.duration), std::min(first + 2, columns));
  if (end - first >= 6) --end;  // A gap tells wide neighbours apart.
  const auto* paint = std::ranges::find(paints, slice.category, &Paint::category);
  auto& covered = track.at(paint == paints.end() ? 0 : static_cast<std::size_t>(paint - paints.begin()));
  for (std::size_t i = first; i < end; ++i) covered.set(i);
}

std::string svg_text(double x, int y, std::string_view text, std::string_view anchor = "start") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                     xml_text(text));
}

std::string svg_track(const Track& track, int y) {
  std::string svg;
  for (std::size_t paint = 0; paint < paints.size(); ++paint) {
    std::string path;
    for (std::size_t first = 0, end = 0; first < columns; first = end + 1) {
      for (end = first; end < columns && track[paint][end];) ++end;
      if (end == first) continue;
      path += fmt::format("M{0} {1}h{2}v18h-{2}z", margin + static_cast<double>(first) / 2, y,
                          static_cast<double>(end - first) / 2);
    }
    if (!path.empty()) svg += fmt::format("<path fill=\"{}\" d=\"{}\"/>\n", paints[paint].colour, path);
  }
  return svg;
}

/// Lines at round times, down to `bottom`.
std::string svg_axis(double from_ms, double to_ms, int bottom) {
  const double length = to_ms - from_ms;
  double step = std::pow(10.0, std::floor(std::log10(length / 4)));
  if (length / step > 10) step *= length / step > 20 ? 5 : 2;
  std::string svg;
  for (int i = 0; i <= 10; ++i) {
    const double time = (std::ceil(from_ms / step) + i) * step;
    if (time > to_ms) break;
    const double x = margin + (time - from_ms) / length * (picture_width - 2 * margin);
    svg += fmt::format("<path stroke=\"#e6e6e6\" d=\"M{:.1f} 8V{}\"/>\n", x, bottom);
    svg += svg_text(x, bottom + 14, fmt::format("{:.9g}", time), "middle");
  }
  return svg + svg_text(picture_width - margin, bottom + 36, "milliseconds", "end");
}

std::string svg_legend(const std::map<TrackId, Track>& tracks, int y) {
  std::string svg;
  int x = margin;
  for (std::size_t paint = 0; paint < paints.size(); ++paint) {
    if (std::ranges::none_of(tracks, [&](const auto& track) { return track.second[paint].any(); })) continue;
    svg += fmt::format("<path fill=\"{}\" d=\"M{} {}h11v11h-11z\"/>\n", paints[paint].colour, x, y - 10);
    svg += svg_text(x + 16, y, paints[paint].category);
    x += 80;
  }
  return svg;
}

}  // namespace

std::string draw_timeline(const std::vector<std::string>& paths,
                          std::optional<std::pair<double, double>> window) {
  Span all;
  for_each_event(paths, [&](const TraceEvent& event) {
    if (event.is_slice())
      all = {std::min(all.from, event.start), std::max(all.to, event.start + event.duration)};
  });
  const Span view = window ? Span{all.from + window->first * 1e3, all.from + window->second * 1e3} : all;
  const bool has_length = view.to > view.from && std::isfinite(view.to - view.from);

  std::map<TrackId, Track> tracks;
  for_each_event(paths, [&](const TraceEvent& event) {
    if (!has_length || !event.is_slice() || event.start > view.to || event.start + event.duration < view.from)
      return;
    cover(tracks[{event.process, event.track}], event, view);
    if (tracks.size() > most_tracks) {
      throw std::runtime_error{fmt::format("cannot draw over {} tracks; narrow the --window", most_tracks)};
    }
  });
  if (tracks.empty()) throw std::runtime_error{"there is nothing to draw in that span of the trace"};

  std::map<TrackId, std::string> names;
  for_each_event(paths, [&](const TraceEvent& event) {
    const TrackId id{event.process, event.track};
    if (event.phase != "M" || event.name != "thread_name" || !tracks.contains(id)) return;
    names[id] =
        paths.size() > 1 ? fmt::format("process {:.0f}, {}", event.process, event.label) : event.label;
  });

  const int bottom = 12 + row_height * static_cast<int>(tracks.size());
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n",
      picture_width, bottom + 48);
  svg += svg_axis((view.from - all.from) / 1e3, (view.to - all.from) / 1e3, bottom);
  for (int y = 22; const auto& [id, track] : tracks) {
    svg += svg_text(margin, y, names[id]) + svg_track(track, y + 5);
    y += row_height;
  }
  return svg + svg_legend(tracks, bottom + 36) + "</svg>\n";
}

}  // namespace capstan::tool
