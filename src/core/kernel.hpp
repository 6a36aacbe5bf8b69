#pragma once

#include "backends/seam.hpp"
#include "core/arguments.hpp"
#include "core/coherence.hpp"
#include "core/lock.hpp"
#include "core/program.hpp"
#include "core/queue.hpp"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace capstan::core {

/// An entry point of a program, and the state that the driver keeps for it between launches.
class Kernel : public std::enable_shared_from_this<Kernel> {
 public:
  /// `entry` is one of the program's.
  Kernel(std::shared_ptr<Program> program, const EntryPoint& entry);

  [[nodiscard]] const std::shared_ptr<Program>& program() const noexcept { return program_; }
  [[nodiscard]] const EntryPoint& entry() const noexcept { return entry_; }
  [[nodiscard]] const KernelProperties& properties() const noexcept { return arguments_.properties(); }

  /// Validates a launch and submits it.
  void launch(Queue& queue, const LaunchConfig& config, std::span<const Argument> arguments,
              const Ties& ties);

 private:
  class Launch;

  /// The slabs that a launch may reach other than through its arguments.
  struct Indirect {
    bool is_all = false;
    std::vector<void*> slabs;  ///< Unless `is_all`.

    friend bool operator==(const Indirect&, const Indirect&) = default;
  };

  /// Sizes that have been validated.
  struct Shape {
    backend::Geometry asked;
    backend::Geometry completed;
    bool has_work;
  };

  // These need `mutex_`.
  const Shape& shape_for(const LaunchConfig& config);
  void check_local_memory(std::size_t argument_bytes) const;
  void gather_reach(const LaunchConfig& config);
  void add_listed(const void* pointer);
  void declare(const Indirect& indirect, const Point& point);
  void redeclare(const Indirect& indirect, std::uint64_t version);

  const std::shared_ptr<Program> program_;
  const EntryPoint& entry_;
  Device& device_;

  LaunchMutex mutex_{Rank::kernel};
  std::optional<Shape> shape_;  ///< Of the last launch.
  Arguments arguments_;
  Footprint
      footprint_;  ///< Of the launch in hand, as is `indirect_`. Members, so that they keep their capacity.
  Indirect indirect_;
  std::optional<Indirect> declared_ =
      Indirect{};  ///< What the driver has been told. Unknown after a failure.
  std::uint64_t declared_version_ = 0;
  std::uint32_t declared_generation_ = 0;
};

}  // namespace capstan::core
