#include "strip.hpp"

#include "heat.cl.hpp"

#include <algorithm>
#include <utility>

namespace cs = capstan;

namespace heat {
namespace {

/// A deeper halo means fewer exchanges, and more rows that two devices both compute.
constexpr std::size_t deepest_halo = 8;

std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

Rows with_halos(Rows own, std::size_t halo_rows, std::size_t height) {
  const std::size_t first = own.first - std::min(halo_rows, own.first);
  return {first, std::min(own.first + own.count + halo_rows, height) - first};
}

}  // namespace

Rows rows_of(std::size_t part, std::size_t parts, std::size_t height) {
  const std::size_t first = height * part / parts;
  return {first, height * (part + 1) / parts - first};
}

Strip::Strip(const cs::Device& device, const Grid& plate, std::size_t part, std::size_t parts)
    : width_{plate.width},
      centre_row_{plate.height / 2},
      halo_rows_{std::min(deepest_halo, plate.height / parts)},
      own_{rows_of(part, parts, plate.height)},
      held_{with_halos(own_, halo_rows_, plate.height)},
      queue_{device},
      diffuse_{cs::Program::from_embedded(device, kernels::heat).kernel("diffuse")},
      pool_{device, {.name = "plate"}},
      current_{pool_, held_.count * width_, queue_} {
  queue_.copy(current_.data(), &plate.cells[held_.first * width_], current_.size());
  queue_.finish();

  // The pool grows at the first step, and some drivers compile then. Neither should be timed.
  diffused().reset();
  queue_.finish();
}

Border Strip::top() const {
  const std::size_t depth = own_.first - held_.first;
  return {.edge = cells({own_.first, depth}), .halo = cells({held_.first, depth})};
}

Border Strip::bottom() const {
  const std::size_t end = own_.first + own_.count;
  const std::size_t depth = held_.first + held_.count - end;
  return {.edge = cells({end - depth, depth}), .halo = cells({end, depth})};
}

void Strip::step() {
  // This frees the old cells in queue order, behind the kernel that reads them. The next step gets that
  // memory without a wait, so two blocks serve however far the host runs ahead.
  current_ = diffused();
}

void Strip::probe_centre(std::function<void(float)> report) const {
  if (centre_row_ < own_.first || centre_row_ >= own_.first + own_.count) return;

  // The callback runs in queue order too: after the copy, and before the probe's free takes effect.
  const cs::Temporary<float> probe{queue_.device().default_pool(cs::MemoryKind::host), 1, queue_};
  queue_.copy(probe.data(), cells({centre_row_, 1}).data() + width_ / 2, 1);
  queue_.callback([report = std::move(report), value = probe.data()] { report(*value); });
}

void Strip::read_into(Grid& plate) const {
  queue_.copy(&plate.cells[own_.first * width_], cells(own_).data(), own_.count * width_);
  queue_.finish();
}

cs::Temporary<float> Strip::diffused() const {
  // Round sizes let the driver choose good work-groups. Reach::arguments promises that the kernel touches
  // nothing but its arguments, so no other memory has to move for it.
  const cs::LaunchConfig config{.global = {round_up(width_, 32), round_up(held_.count, 8)},
                                .reach = cs::Reach::arguments};
  cs::Temporary<float> next{pool_, current_.size(), queue_};
  queue_.launch(diffuse_, config, next, current_, static_cast<int>(width_), static_cast<int>(held_.count),
                diffusivity);
  return next;
}

std::span<float> Strip::cells(Rows rows) const {
  return current_.span().subspan((rows.first - held_.first) * width_, rows.count * width_);
}

}  // namespace heat
