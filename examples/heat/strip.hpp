#pragma once

#include "grid.hpp"

#include <capstan/capstan.hpp>

#include <cstddef>
#include <functional>
#include <span>

namespace heat {

/// A run of rows of the plate.
struct Rows {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// The rows of one of `parts` nearly equal strips, from the top down.
Rows rows_of(std::size_t part, std::size_t parts, std::size_t height);

/// Where a strip meets a neighbour, in device memory. Both spans are empty at the rim of the plate.
struct Border {
  std::span<const float> edge;  ///< The strip's own rows that the neighbour needs.
  std::span<float> halo;        ///< Its copy of the neighbour's edge.
};

/// One device's share of the plate, between halos that repeat the nearest rows of its neighbours. Each step
/// spoils one more row of a halo, from the outside in, so the halos must be renewed every `halo_rows` steps.
class Strip {
 public:
  /// Puts strip `part` of `parts` on the device. There must be no more parts than the plate has rows.
  Strip(const capstan::Device& device, const Grid& plate, std::size_t part, std::size_t parts);

  [[nodiscard]] const capstan::Queue& queue() const { return queue_; }
  [[nodiscard]] std::size_t halo_rows() const { return halo_rows_; }

  /// Valid until the next step.
  [[nodiscard]] Border top() const;
  [[nodiscard]] Border bottom() const;

  /// Submits one step.
  void step();

  /// If the centre of the plate is in this strip, submits a call of `report` with its temperature.
  void probe_centre(std::function<void(float)> report) const;

  /// Waits for the strip's own rows, and puts them in their place on the plate.
  void read_into(Grid& plate) const;

 private:
  [[nodiscard]] capstan::Temporary<float> diffused() const;
  [[nodiscard]] std::span<float> cells(Rows rows) const;

  std::size_t width_;
  std::size_t centre_row_;
  std::size_t halo_rows_;
  Rows own_;
  Rows held_;  ///< With the halos.
  capstan::Queue queue_;
  capstan::Kernel diffuse_;
  capstan::USMPool pool_;  ///< Gives the memory back to the driver when the run is over.
  capstan::Temporary<float> current_;
};

}  // namespace heat
